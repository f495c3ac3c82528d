# Bash completion for mirsim. Commands, options, processors and float types come from its own messages.
_mirsim() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} choices
    if [[ $COMP_CWORD == 1 ]]; then
        choices="$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version"
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --mcpu ]]; then
        choices=$("$program" fuzz --mcpu '?' 2>&1 | sed -n 's/,//g; s/.*there are: //p')
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --tolerance ]]; then
        choices=$("$program" diff --tolerance '?' 2>&1 | sed -n 's/,//g; s/.*the types are: //p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mirsim mirsim
