# Bash completion for mirsim. Commands and options come from its own --help.
_mirsim() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} choices
    if [[ $COMP_CWORD == 1 ]]; then
        choices="$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version"
    elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --mcpu ]]; then
        choices=$("$program" opcodes | grep -o 'gfx[0-9a-f]*$\|gfx[0-9a-f]* ' | sort -u)
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mirsim mirsim
