package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// worktrees times isolated items that each write a file, against as many plain `git worktree add`. The items' time includes
// all else that they need: the snapshot, the command, the patch, the removal and the merge.
func worktrees(b *bench) {
	const items, atOnce, rounds = 6, 2, 3
	dir := b.largeRepository()
	// Each item says how many worktrees are on the disk, whole or not.
	keys := fmt.Sprintf("for: n in 1..%d\nconcurrency: %d\nisolation: worktree\nrun: |\n"+
		"  ls -d \"$SKILLRUN_SCRATCH\".worktrees/{trees/*,tmp-*,tmp-*/*}/.git 2>/dev/null | wc -l > made-{{ n }}", items, atOnce)
	skill := path.Join(b.project(step("## Write", keys, "")), ".claude/skills/work")
	git := must(exec.LookPath("git"))
	var ours, plain []cost
	copies := 0
	for range rounds {
		ours = append(ours, b.run(trial{dir: dir, line: b.skillrun("run", skill), prints: "merged its change", times: items}, b.folder()))
		for _, file := range must(filepath.Glob(filepath.Join(dir, "made-*"))) {
			copies = max(copies, must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(file)))))))
			check(os.Remove(file))
		}
		var all cost
		for range items {
			added := filepath.Join(b.folder(), "added")
			c := b.run(trial{dir: dir, line: []string{git, "worktree", "add", "--detach", added}, prints: "HEAD is now at", times: 1}, b.folder())
			all.wall, all.cpu = all.wall+c.wall, all.cpu+c.cpu
			check(os.RemoveAll(added))
		}
		plain = append(plain, all)
	}
	each := func(costs []cost, of func(cost) time.Duration) time.Duration {
		return median(slices.Clone(costs), of) / items
	}
	wall, cpu := func(c cost) time.Duration { return c.wall }, func(c cost) time.Duration { return c.cpu }
	r := ratio(each(ours, wall), each(plain, wall))
	row("an isolated item in 20,000 files", "at most 1.5× `git worktree add`", r <= 1.5, "%.2f×: %s against %s. CPU: %s against %s",
		r, show(each(ours, wall)), show(each(plain, wall)), show(each(ours, cpu)), show(each(plain, cpu)))
	row("", "the disk holds only the items in flight", copies > 0 && copies <= atOnce, "at most %d copies, with %d of %d items at a time", copies, atOnce, items)
}
