// Package engine runs a plan. Most programs need only [Run], with its [Options], [Result] and [Event].
//
// # The order
//
// A skill means what it reads like, top to bottom, and the engine overlaps only the steps
// for which that makes no difference:
//
//   - A step waits for the steps that it refers to, and a turn of a conversation for all above it.
//   - A writer, a question, a stop and a fail wait for all above them, and hold up all below.
//   - The items of a loop run independently, unless they write to the workspace itself, and their results are merged in order.
//   - A failure blocks what waits for it. All else finishes.
//   - A task with a [Shortfall] blocks nothing, and makes the run partial.
//
// So neither a run's result nor what a task is given depends on which task finished first,
// except for how many items a loop had begun when one of them ended it.
// Every step that starts also finishes, and one stream of events reports it all.
//
// # Tasks
//
// What the engine cannot compute becomes a [Task]. It calls actions itself, and gives prompts,
// commands and questions to a [Runner], such as that of package agents. A [Journal] can keep
// their outcomes, so that a second run of the plan resumes the first.
//
// Run is a [Scheduler], which decides what is ready, and a driver, which does each task on a
// goroutine. To spread a run over processes, keep the Scheduler in one and a [Host] in each.
//
// # Reading the source
//
// The scheduler never blocks. A function that may have to wait takes the step's node, its scope,
// and a function named then. It calls that exactly once with the step's result, either at once
// or from a queued callback. A step passes through these functions as its keys nest:
//
//	start → each → when → isolate → until → retry → attempt → work → submit
//
// Read in this order:
//
//	scheduler.go  hands out tasks and takes their results; queue.go holds its callbacks
//	node.go       one run of a step, and its result
//	scope.go      the names that a step sees, and the keys that it inherits
//	order.go      starts each step of a group when its wait is over; ir.Order has the rules
//	each.go       `for`
//	step.go       `when`, `retry` and one attempt; until.go has the rounds
//	isolation.go  worktrees, and the merging of their patches
//	work.go       each kind of step; prompt.go and command.go have the long ones
//
// The driver is run.go and job.go, with limiter.go for model requests and stopwatch.go for timeouts.
package engine
