package temporal

import (
	"os"
	"strconv"
	"time"

	"skillrun/internal/run/sharedfs"
)

// A timeoutClock is the time that the workers have spent under one timeout.
type timeoutClock struct {
	Working int
	Since   time.Time
	Spent   time.Duration
}

// sharedClock keeps a timeoutClock in the shared folder. It starts afresh when a task is taken over,
// as it does on a resume, since the dead worker never stopped it.
func sharedClock(dir sharedfs.Folder, number int, afresh bool) func(change int) time.Duration {
	name := "clock-" + strconv.Itoa(number)
	if afresh {
		os.Remove(dir.Path(name))
	}
	return func(change int) (spent time.Duration) {
		_ = sharedfs.Update(dir, name, func(c *timeoutClock) { // without the folder the task's outcome is lost too, and that is reported
			now := time.Now()
			if c.Working > 0 {
				c.Spent += now.Sub(c.Since)
			}
			c.Working, c.Since = max(c.Working+change, 0), now
			spent = c.Spent
		})
		return spent
	}
}
