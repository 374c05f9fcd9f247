// Package process ends a child together with all the processes that it started.
package process

import "time"

// Grace is how long a process has to end before it is made to.
const Grace = time.Second
