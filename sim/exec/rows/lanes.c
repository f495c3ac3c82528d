/* A handler for each lane function, on rows. */
#include "sim/exec/rows/row_handler.h"

#define DEFINE_COLD(name)
#define DEFINE_HOT(name) LANE_HANDLER(row_##name, name, ROW, ROW, ROW, ROW, 0U, 0)
#define DEFINE_WHOLE DEFINE_HOT
#define DEFINE_OWN DEFINE_HOT
#define LANE(name, R, A, B, C, speed, ...) DEFINE_##speed(name)
#include "sim/step/lanes.def"
#undef LANE

#define HANDLER_COLD(name) run_lane_by_lane
#define HANDLER_HOT(name) row_##name
#define HANDLER_WHOLE HANDLER_HOT
#define HANDLER_OWN HANDLER_HOT

Handler *const FOR_THIS_LEVEL(lane_handlers)[LANE_COUNT] = {
#define LANE(name, R, A, B, C, speed, ...) HANDLER_##speed(name),
#include "sim/step/lanes.def"
#undef LANE
};
