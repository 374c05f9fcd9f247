// Package process ends a child together with all the processes that it started, and keeps the end of its output.
package process

import "time"

// Grace is how long a process has to end before it is made to.
const Grace = time.Second
