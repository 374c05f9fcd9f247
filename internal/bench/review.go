package main

import (
	"fmt"
	"time"
)

// review has each reviewer answer at once that it found nothing, so that skillrun's own share of the time is largest.
func review(b *bench) {
	nothing := func(string) answer { return call("submit_result", `{"findings": []}`, 2*time.Second) }
	change := func(files int) trial {
		dir, a := b.folder(), newAuthor()
		sources := map[string]string{}
		for i := range files {
			name := fmt.Sprintf("%s/file%d.go", words[i/10], i)
			sources[name] = a.source()
			write(dir, name, sources[name])
		}
		commit(dir)
		for name, text := range sources {
			write(dir, name, text+"\nfunc added() error {\n\treturn nil\n}\n")
		}
		return trial{
			dir: dir, line: b.skillrun("code-review", "--no-cache"), script: nothing,
			requests: files / 10, prints: fmt.Sprintf("%d files", files), times: 1,
		}
	}
	c := b.measure(3, change(10), change(30))
	r := ratio(c[1].wall, c[0].wall)
	row("`code-review` of 30 files, at 2 s a call", "at most 1.1× that of 10 files", r <= 1.1, "%.2f×: %s against %s", r, show(c[1].wall), show(c[0].wall))
}
