package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/harness/model/scripted"
)

// hashes describes everything under some folders: what it holds, its mode and when a file was last written.
func (r *rig) hashes(folders ...string) map[string]string {
	all := map[string]string{}
	for _, folder := range folders {
		r.check(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			r.check(err)
			info, err := entry.Info()
			r.check(err)
			if all[path] = info.Mode().String(); info.Mode().IsRegular() {
				content, err := os.ReadFile(path)
				r.check(err)
				all[path] += fmt.Sprintf(" %x %s", sha256.Sum256(content), info.ModTime())
			}
			return nil
		}))
	}
	return all
}

func TestPlanOfAReviewShowsThreeGroupsAndChangesNothing(t *testing.T) {
	r := newRig(t, "")
	run := func(args ...string) string {
		printed, err := r.command(args...).CombinedOutput()
		if err != nil {
			t.Fatalf("skillrun %q: %v\n%s", args, err, printed)
		}
		return string(printed)
	}
	var calls atomic.Int32
	r.serve(func(context.Context, scripted.Request) scripted.Answer {
		calls.Add(1)
		return scripted.Answer{Text: `{"findings": []}`}
	})
	run("demo", "shop")
	r.dir = filepath.Join(r.dir, "shop")
	run("code-review") // so that there is a store
	calls.Store(0)

	plan := func(wants ...string) {
		t.Helper()
		before := r.hashes(r.dir, r.home)
		text := run("plan", "code-review")
		run("plan", "code-review", "--post", "--format", "mermaid")
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("the plan lacks %q:\n%s", want, text)
			}
		}
		if changes := cmp.Diff(before, r.hashes(r.dir, r.home)); changes != "" {
			t.Errorf("the plan changed files (-before +after):\n%s", changes)
		}
	}
	plan("len(change.files) = 30 > 15", "3 items", "10 files: api/", "10 files: store/", "10 files: web/")

	// What is not committed must not reach the index or the objects either.
	r.check(os.WriteFile(filepath.Join(r.dir, "api", "cart.go"), []byte("package api\n"), 0o644))
	r.check(os.WriteFile(filepath.Join(r.dir, "api", "new.go"), []byte("package api // new\n"), 0o644))
	plan("api/cart.go")
	if calls.Load() > 0 {
		t.Errorf("the plans made %d model calls", calls.Load())
	}
}
