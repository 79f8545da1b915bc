/* The whole plugin ABI, for C11 and C++. Start reading at abi/base.h and abi/plugin.h. */
#ifndef HOIST_ABI_H
#define HOIST_ABI_H

#include <hoist/abi/base.h>
#include <hoist/abi/batch.h>
#include <hoist/abi/bounds.h>
#include <hoist/abi/choice.h>
#include <hoist/abi/cluster.h>
#include <hoist/abi/commit.h>
#include <hoist/abi/events.h>
#include <hoist/abi/filter.h>
#include <hoist/abi/host.h>
#include <hoist/abi/job.h>
#include <hoist/abi/memory.h>
#include <hoist/abi/order.h>
#include <hoist/abi/placement.h>
#include <hoist/abi/plugin.h>
#include <hoist/abi/post_filter.h>
#include <hoist/abi/pre_filter.h>
#include <hoist/abi/report.h>
#include <hoist/abi/score.h>
#include <hoist/abi/services.h>
#include <hoist/abi/shapes.h>
#include <hoist/abi/trial.h>
#include <hoist/abi/value.h>
#include <hoist/abi/writes.h>

#endif
