package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// worktrees times isolated items that each write a file, against a plain `git worktree add`. The items' time includes
// all else that they need: the snapshot, the command, the patch, the removal and the merge.
func worktrees(b *bench) {
	const rounds = 3
	dir, git := b.largeRepository(), must(exec.LookPath("git"))
	loops := []struct {
		work          string
		items, atOnce int
		costs         []cost
	}{{work: "an isolated item in 20,000 files: one of 8, with 2 at a time", items: 8, atOnce: 2}, {work: "the same as the only item", items: 1, atOnce: 1}}
	var plain []cost
	copies := 0
	for range rounds {
		for i, l := range loops {
			// Each item says how many worktrees are on the disk, in use or not.
			keys := fmt.Sprintf("for: n in 1..%d\nconcurrency: %d\nisolation: worktree\nrun: |\n"+
				"  ls -d \"$SKILLRUN_SCRATCH\".worktrees/{trees/*,tmp-*/tree} 2>/dev/null | wc -l > made-{{ n }}", l.items, l.atOnce)
			skill := path.Join(b.project(step("## Write", keys, "")), ".claude/skills/work")
			loops[i].costs = append(loops[i].costs, b.run(trial{dir: dir, line: b.skillrun("run", skill), prints: "merged its change", times: l.items}, b.folder()))
			for _, file := range must(filepath.Glob(filepath.Join(dir, "made-*"))) {
				copies = max(copies, must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(file)))))))
				check(os.Remove(file))
			}
		}
		added := filepath.Join(b.folder(), "added")
		plain = append(plain, b.run(trial{dir: dir, line: []string{git, "worktree", "add", "--detach", added}, prints: "HEAD is now at", times: 1}, b.folder()))
		check(os.RemoveAll(added))
	}
	wall, cpu := func(c cost) time.Duration { return c.wall }, func(c cost) time.Duration { return c.cpu }
	for _, l := range loops {
		each := func(of func(cost) time.Duration) time.Duration { return median(l.costs, of) / time.Duration(l.items) }
		r := ratio(each(wall), median(plain, wall))
		row(l.work, "at most 1.5× `git worktree add`", r <= 1.5, "%.2f×: %s against %s. CPU: %s against %s",
			r, show(each(wall)), show(median(plain, wall)), show(each(cpu)), show(median(plain, cpu)))
	}
	row("", "the disk holds only the items in flight", copies > 0 && copies <= loops[0].atOnce, "at most %d copies, with 2 of 8 items at a time", copies)
}
