package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A trial is one process, and the proof that it did its work.
type trial struct {
	dir      string
	line     []string
	script   script
	newStore bool // or else all of a trial's runs share one

	requests int    // that the endpoint must get
	prints   string // must be in the output, so many times
	times    int
	exit     int
}

// A cost is what a process took, its children included.
type cost struct {
	wall, cpu time.Duration
	peak      int64 // bytes
}

func (c cost) mib() float64 { return float64(c.peak) / (1 << 20) }

func (c cost) String() string {
	return fmt.Sprintf("%s, %s CPU, %.0f MiB", show(c.wall), show(c.cpu), c.mib())
}

// measure runs the trials in turn, so that they meet the same noise, and returns each one's medians.
// A round that is not counted comes first, and fills the system's caches.
func (b *bench) measure(rounds int, trials ...trial) []cost {
	homes := make([]string, len(trials))
	samples := make([][]cost, len(trials))
	for round := range rounds + 1 {
		for i, t := range trials {
			if round == 0 || t.newStore {
				homes[i] = b.folder()
			}
			if c := b.run(t, homes[i]); round > 0 {
				samples[i] = append(samples[i], c)
			}
		}
	}
	medians := make([]cost, len(trials))
	for i, costs := range samples {
		medians[i] = cost{
			wall: median(costs, func(c cost) time.Duration { return c.wall }),
			cpu:  median(costs, func(c cost) time.Duration { return c.cpu }),
			peak: median(costs, func(c cost) int64 { return c.peak }),
		}
	}
	return medians
}

func median[T cmp.Ordered](costs []cost, of func(cost) T) T {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(of(a), of(b)) })
	return of(costs[len(costs)/2])
}

// run runs a trial once. The output goes to files, so that no reader competes with the process.
func (b *bench) run(t trial, home string) (c cost) {
	b.endpoint.script.Store(&t.script)
	b.endpoint.requests.Store(0)
	create := func(name string) *os.File { return must(os.Create(filepath.Join(b.dir, name))) }
	stdout, stderr, figures := create("stdout"), create("stderr"), create("figures")
	cmd := exec.Command(b.program("meter"), t.line...)
	cmd.Dir, cmd.Env = cmp.Or(t.dir, home), environment(home)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdout, stderr, []*os.File{figures}
	err := cmd.Run()
	progress := contents(stderr)
	output := contents(stdout) + progress

	exit, requests, times := cmd.ProcessState.ExitCode(), int(b.endpoint.requests.Load()), strings.Count(output, t.prints)
	if exit != t.exit || requests != t.requests || times != t.times || strings.Contains(progress, "warning:") {
		check(fmt.Errorf("%s\nshould exit with %d after %d requests, and print %q %d times and no warning,\n"+
			"but exited with %d (%v) after %d, and printed it %d times. Its output ends:\n%s",
			strings.Join(t.line, " "), t.exit, t.requests, t.prints, t.times, exit, err, requests, times, output[max(0, len(output)-1000):]))
	}
	if b.endpoint.crowded.Load() {
		check(fmt.Errorf("%s\nhad more than %d requests open at once", strings.Join(t.line, " "), atOnce))
	}
	must(fmt.Sscan(contents(figures), &c.wall, &c.cpu, &c.peak))
	return c
}

func environment(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "SKILLRUN_HOME=" + filepath.Join(home, "skillrun"), "GIT_CONFIG_NOSYSTEM=1"}
}

// contents closes a file, and returns all that it holds.
func contents(f *os.File) string {
	check(f.Close())
	return string(must(os.ReadFile(f.Name())))
}
