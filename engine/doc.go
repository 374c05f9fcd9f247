// Package engine runs a plan. Most programs need only [Run], with its [Options], [Result] and [Event].
//
// # The order
//
// A skill means what it reads like, top to bottom, and the engine overlaps only the steps
// that cannot tell the difference:
//
//   - A step waits for the steps that it refers to, and a turn of a conversation for all above it.
//   - A writer, a question, a stop and a fail wait for all above them, and hold up all below.
//   - The items of a loop move at their own pace, unless they write, and are merged in order.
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
// The scheduler never blocks. A function that may have to wait takes the step's node, the
// site at which it runs, and a function then, which it calls exactly once, now or in a later
// move, with the outcome. A step passes through them as its keys nest:
//
//	start → each → when → until → retry → attempt → work → submit
//
// Read in this order:
//
//	scheduler.go  tasks out and outcomes in; moves.go is its queue
//	node.go       a step's run, and how it ended
//	site.go       what a step sees
//	order.go      who waits for whom
//	each.go       for
//	step.go       when, retry, and one attempt; until.go has the rounds
//	work.go       each kind of step; prompt.go and command.go have the long ones
//
// The driver is run.go and job.go, with limiter.go for requests and stopwatch.go for timeouts.
package engine
