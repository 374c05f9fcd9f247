//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Each item changes its own line of one file, and adds, removes and renames others. None of that can be done twice unnoticed.
const isolatedWriters = `-- work/SKILL.md --
---
inputs:
  from: 1
---
## Items
` + "```yaml step" + `
for: n in inputs.from..inputs.from+2
isolation: worktree
` + "```" + `
### Change
` + "```yaml step" + `
run: |
  awk -v n={{ n }} 'NR == n * 5 { $0 = $0 " changed" } 1' list > next && mv next list
  mkdir new{{ n }} && for i in $(seq 40); do echo $i >> new{{ n }}/$i; done
` + "```" + `
### Move
` + "```yaml step" + `
run: mv old/{{ n }} moved{{ n }}
` + "```" + `
`

func newRepositoryRig(t *testing.T) *rig {
	archive := isolatedWriters + "-- list --\n"
	for line := range 40 {
		archive += fmt.Sprintln("line", line)
	}
	for n := 1; n <= 6; n++ {
		archive += fmt.Sprintf("-- old/%d --\nfile %[1]d\n", n)
	}
	r := newRig(t, archive)
	cmd := r.command()
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm start")
	git.Dir, git.Env = cmd.Dir, cmd.Env
	r.check(git.Run())
	return r
}

// files returns all that is in a folder of the workspace, by path. For ".", that is without .git.
func (r *rig) files(folder string) map[string]string {
	files := map[string]string{}
	r.check(fs.WalkDir(os.DirFS(filepath.Join(r.dir, folder)), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		content, _ := os.ReadFile(filepath.Join(r.dir, folder, name)) // a folder has none
		files[name] = string(content)
		return err
	}))
	return files
}

// sitUntil runs a command line, and kills it as soon as doomed holds, which is asked again and again with the lines of progress so far.
func (r *rig) sitUntil(doomed func(lines int) bool, args ...string) (code int, stderr string) {
	cmd := r.command(args...)
	progress, err := cmd.StderrPipe()
	r.check(err)
	r.check(cmd.Start())
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(progress); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	for open := true; open; {
		var line string
		select {
		case line, open = <-lines:
			stderr += line + "\n"
		case <-time.After(100 * time.Microsecond):
		}
		if doomed != nil && doomed(strings.Count(stderr, "\n")) {
			_, doomed = cmd.Process.Kill(), nil
		}
	}
	_ = cmd.Wait() // its exit code says it all
	return cmd.ProcessState.ExitCode(), stderr
}

func (r *rig) has(name string) bool {
	found, _ := filepath.Glob(filepath.Join(r.dir, name))
	return found != nil
}

// TestWorktreeCrashes kills runs with SIGKILL, every other one in mid-merge, and resumes them until they are done.
func TestWorktreeCrashes(t *testing.T) {
	calm := newRepositoryRig(t)
	calm.finish("./work")
	want := calm.files(".")
	if strings.Count(want["list"], "changed") != 3 || want["moved3"] == "" {
		t.Fatalf("the undisturbed run leaves %q", want)
	}
	for seed := range *crashes {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			r, random := newRepositoryRig(t), rand.New(rand.NewPCG(uint64(seed), 0))
			repository, args := r.files(".git"), []string{"./work"}
			line, file := 1+random.IntN(13), []string{".skillrun-merge-*", "moved1", "new1/20", "new2"}[seed/2%4]
			doomed := func(lines int) bool { return seed%2 == 0 && lines >= line || r.has(file) }
			for deadline := time.Now().Add(patience); ; doomed = nil {
				code, stderr := r.sitUntil(doomed, args...)
				t.Logf("%q exits %d, with %d of %d files:\n%s", args, code, len(r.files(".")), len(want), stderr)
				args = []string{"resume", "last"}
				for _, asked := range repeatOffer.FindAllStringSubmatch(stderr, -1) {
					args = append(args, "--answer", asked[1]+"=yes")
				}
				if code == 0 {
					break
				} else if code != -1 && code != 5 || time.Now().After(deadline) {
					t.Fatal("the run does not get done")
				}
			}
			if diff := cmp.Diff(want, r.files(".")) + cmp.Diff(repository, r.files(".git")); diff != "" {
				t.Errorf("the working tree or .git differs (-want +got):\n%s", diff)
			}
			if left, _ := filepath.Glob(filepath.Join(r.store(), "runs", "*", "t*", "*")); left != nil {
				t.Errorf("worktrees are left: %q", left)
			}
		})
	}
}

func TestPruneRemovesWhatAKilledRunLeft(t *testing.T) {
	for _, doomed := range []string{"home/state/runs/*/trees/*", ".skillrun-merge-*"} {
		r := newRepositoryRig(t)
		home, _ := filepath.Rel(r.dir, r.home)
		repository := r.files(".git")
		r.sitUntil(func(int) bool { return r.has(strings.Replace(doomed, "home", home, 1)) }, "./work")
		// The commands that the run had started may live a little longer, and write.
		for deadline := time.Now().Add(patience); r.has(home+"/state/runs/*") || r.has(".skillrun-merge-*"); {
			if _, stderr := r.sitUntil(nil, "prune", "all"); time.Now().After(deadline) {
				t.Fatalf("after a kill at %s, prune leaves something:\n%s", doomed, stderr)
			}
		}
		if diff := cmp.Diff(repository, r.files(".git")); diff != "" {
			t.Errorf(".git differs:\n%s", diff)
		}
	}
}

func TestTwoRunsInOneRepositoryDoNotMeet(t *testing.T) {
	apart, together := newRepositoryRig(t), newRepositoryRig(t)
	var runs sync.WaitGroup
	for _, from := range []string{"1", "4"} {
		apart.finish("./work", "--from", from)
	}
	for _, from := range []string{"1", "4"} {
		runs.Go(func() { together.finish("./work", "--from", from) })
	}
	runs.Wait()
	if diff := cmp.Diff(apart.files("."), together.files(".")); diff != "" {
		t.Errorf("the working tree differs (-one after the other +at once):\n%s", diff)
	}
}
