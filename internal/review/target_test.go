package review

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

// forkedRepo is on feature. Each commit adds the file it is named after:
//
//	root - m1 (v1) - m2   main
//	        \- f1 - f2    feature
func forkedRepo(t *testing.T, flags ...string) *gittest.Repo {
	r := gittest.New(t, flags...)
	commitFiles(r, "root", "m1")
	r.Git("tag", "-a", "-m", "v1", "v1")
	r.Git("branch", "feature")
	commitFiles(r, "m2")
	r.Git("switch", "feature")
	commitFiles(r, "f1", "sub dir/f2")
	return r
}

func commitFiles(r *gittest.Repo, paths ...string) {
	for _, path := range paths {
		r.Write(path, path+"\n")
		r.Commit(path)
	}
}

// cloneOfMain clones r while its HEAD is main, so that origin/HEAD is too.
func cloneOfMain(r *gittest.Repo, flags ...string) *gittest.Repo {
	r.Git("switch", "main")
	return r.Clone(flags...)
}

func conflictedMerge(r *gittest.Repo) {
	r.Write("root", "ours\n")
	r.Remove("m1")
	r.Commit("ours")
	r.Git("switch", "main")
	r.Write("root", "theirs\n")
	r.Write("m1", "theirs\n")
	r.Commit("theirs")
	r.Git("switch", "feature")
	_ = r.Command("merge", "main").Run() // it fails, with conflicts
}

func TestCollectTargets(t *testing.T) {
	type repo = gittest.Repo
	gitSteps := func(steps ...string) func(*repo) {
		return func(r *repo) {
			for _, step := range steps {
				r.Git(strings.Fields(step)...)
			}
		}
	}
	dirty := func(r *repo) {
		r.Write("staged", "staged\n")
		r.Git("add", "staged")
		r.Write("root", "edited\n")
		r.Write("untracked", "untracked\n")
		r.Write(".git/info/exclude", "ignored\n")
		r.Write("ignored", "ignored\n")
	}
	stray := func(r *repo) { r.Write("stray", "stray\n") }
	staleMain := func(r *repo) {
		*r = *cloneOfMain(r)
		gitSteps("switch -c topic", "branch -f main v1~")(r)
		commitFiles(r, "t1")
	}
	unborn := func(r *repo) { gitSteps("switch --orphan fresh")(r); r.Remove(".git/index"); r.Write("new", "new\n") }
	shallow := func(r *repo) { *r = *cloneOfMain(r, "--depth=1", "--no-single-branch") }
	const feature, toMain = "f1,sub dir/f2", "What feature adds to main (ID..ID)"

	tests := []struct {
		name, target string
		setup        func(*repo)
		files        string
		says         string // part of the summary, or after "error: " part of the error
	}{
		{"branch and uncommitted", "", dirty, "f1,root,staged,sub dir/f2,untracked", toMain + ", and the uncommitted work"},
		{"a stray file", "", stray, "f1,stray,sub dir/f2", toMain},
		{"a stray file, detached", "", func(r *repo) { r.Git("switch", "--detach"); stray(r) }, "f1,stray,sub dir/f2", "What HEAD adds to main"},
		{"a stray file, unpushed", "", func(r *repo) { *r = *cloneOfMain(r); commitFiles(r, "m3"); stray(r) }, "m3,stray", "What main adds to origin/main"},
		{"a stray file, unpushed to the only remote", "", func(r *repo) {
			*r = *cloneOfMain(r, "--origin=lab")
			commitFiles(r, "m3")
			stray(r)
		}, "m3,stray", "What main adds to lab/main"},
		{"a stray file on the default branch", "", func(r *repo) { r.Git("switch", "main"); stray(r) }, "stray", "Uncommitted work on main"},
		{"a stray file, no default", "", func(r *repo) { r.Git("branch", "-m", "main", "other"); stray(r) }, "", "error: give the target `uncommitted`"},
		{"a stray file, shallow", "", func(r *repo) { shallow(r); r.Git("switch", "feature"); stray(r) }, "", "error: git fetch --unshallow"},
		{"a stray file, one shallow branch", "", func(r *repo) {
			*r = *cloneOfMain(r, "--depth=1", "--branch=feature")
			r.Git("remote", "remove", "origin")
			stray(r)
		}, "", "error: no default branch"},
		{"all undone", "", gitSteps("rm -r f1 sub*"), "", "Nothing to review: the uncommitted work undoes"},
		{"uncommitted", "uncommitted", dirty, "root,staged,untracked", "Uncommitted work on feature (ID)"},
		{"uncommitted, no default", "uncommitted", func(r *repo) { r.Git("branch", "-m", "main", "other"); stray(r) }, "stray", "Uncommitted work"},
		{"nothing uncommitted", "uncommitted", nil, "", "Nothing to review: there is no uncommitted work"},
		{"a branch called uncommitted", "uncommitted", gitSteps("branch uncommitted"), "", "not refs/heads/uncommitted"},
		{"that branch", "refs/heads/uncommitted", gitSteps("branch uncommitted"), feature, "adds to main"},
		{"a file called uncommitted", "uncommitted -- uncommitted", func(r *repo) { r.Write("uncommitted", "x\n"); stray(r) }, "uncommitted", "Uncommitted work"},
		{"staged", "staged", dirty, "staged", "Staged changes on feature (ID)"},
		{"nothing staged", "staged", nil, "", "Nothing to review: nothing is staged"},
		{"clean branch", "", nil, feature, toMain},
		{"clean default branch", "", gitSteps("switch main"), "", "no uncommitted work, and main is the default branch. Try `HEAD`"},
		{"clean clone", "", func(r *repo) { *r = *cloneOfMain(r) }, "", "main adds nothing to origin/main. Try"},
		{"unpushed", "", func(r *repo) { *r = *cloneOfMain(r); commitFiles(r, "m3") }, "m3", "What main adds to origin/main"},
		{"two dots, behind the base", "main..feature", dirty, feature, toMain},
		{"three dots", "feature...main", nil, "m2", "What main adds to feature"},
		{"open range", "main..", nil, feature, toMain},
		{"HEAD", "HEAD", dirty, "sub dir/f2", "Commit ID against its first parent, ID"},
		{"merge", "HEAD", gitSteps("merge main"), "m2", "first parent"},
		{"root commit", "HEAD", gitSteps("switch --detach v1~"), "root", "no parent"},
		{"default branch", "main", nil, feature, toMain},
		{"tag", "v1", nil, feature, "What feature adds since v1"},
		{"relative", "HEAD~1", nil, "sub dir/f2", "since HEAD~1"},
		{"another branch", "feature", gitSteps("switch main"), feature, toMain},
		{"hexadecimal branch", "decade", gitSteps("branch decade"), feature, "What decade adds to main"},
		{"fetched branch", "feature", func(r *repo) { *r = *cloneOfMain(r) }, feature, toMain},
		{"detached", "", gitSteps("switch --detach"), feature, "What HEAD adds to main"},
		{"master", "", gitSteps("branch -m main master"), feature, "to master"},
		{"trunk", "", gitSteps("branch -m main trunk"), feature, "to trunk"},
		{"origin's HEAD", "feature", func(r *repo) { gitSteps("switch main", "branch -m stable")(r); *r = *r.Clone() }, feature, "to stable"},
		{"origin/HEAD by name", "origin/HEAD", staleMain, "t1", "What topic adds to origin/HEAD"},
		{"stale main", "", staleMain, "t1", "What topic adds to origin/main"},
		{"stale main by name", "main", staleMain, "t1", "to origin/main"},
		{"stale origin", "", func(r *repo) {
			*r = *cloneOfMain(r)
			commitFiles(r, "m3")
			r.Git("switch", "-c", "topic")
			commitFiles(r, "t1")
		}, "t1", "What topic adds to main"},
		{"no commits", "", unborn, "new", "before the first commit"},
		{"no commits, staged", "staged", unborn, "", "nothing is staged"},
		{"conflict", "uncommitted", conflictedMerge, "m1,m2,root", "Uncommitted work"},
		{"linked work tree", "", func(r *repo) {
			r.Git("worktree", "add", "linked", "main")
			r.Dir += "/linked"
			r.Write("new", "new\n")
		}, "new", "Uncommitted work on main"},
		{"sparse checkout", "uncommitted", func(r *repo) { r.Git("sparse-checkout", "set", "--sparse-index", "other"); r.Write("f1", "edited\n") }, "f1", "Uncommitted"},
		{"split index", "uncommitted", func(r *repo) { r.Git("update-index", "--split-index"); r.Write("f1", "edited\n") }, "f1", "Uncommitted"},

		{"quoted path", `main -- "sub dir"`, nil, "sub dir/f2", toMain + `, in "sub dir"`},
		{"escaped path", `main -- sub\ dir/f2 f1`, nil, feature, toMain},
		{"excluded path", `main -- :!f1`, nil, "sub dir/f2", toMain},
		{"deleted path", `uncommitted -- f1`, func(r *repo) { r.Git("rm", "f1") }, "f1", "Uncommitted"},
		{"unchanged path", `main -- root`, nil, "", "nothing changed in root"},
		{"uncommitted elsewhere", `-- f1`, dirty, "f1", toMain},
		{"from a subfolder", `main`, func(r *repo) { r.Dir += "/sub dir" }, feature, toMain},
		{"path from a subfolder", `main -- .`, func(r *repo) { r.Dir += "/sub dir" }, "sub dir/f2", toMain},
		{"path above a subfolder", `main -- ../f1`, func(r *repo) { r.Dir += "/sub dir" }, "f1", toMain},

		{"mistyped path", "main -- f1 f9", nil, "", "error: matches f9:"},
		{"mistyped path in a subfolder", "main -- f1", func(r *repo) { r.Dir += "/sub dir" }, "", "error: matches f1:"},
		{"path outside", "main -- ..", nil, "", "error: outside repository"},
		{"path as target", "f1", nil, "", "error: `-- f1`"},
		{"unclosed quote", `-- "sub dir`, nil, "", "error: unclosed quote"},
		{"two targets", "main feature", nil, "", "error: A..B"},
		{"option", "--output=x", nil, "", "error: is an option"},
		{"option in a range", "main..--all", nil, "", "error: not a branch"},
		{"negation", "^main", nil, "", "error: not a branch"},
		{"beyond the reflog", "HEAD@{99}", nil, "", "error: not a branch, tag or commit: `git log"},
		{"not a commit", "HEAD:f1", nil, "", "error: not a branch"},
		{"mistyped word", "uncommited", nil, "", `error: did you mean "uncommitted"?`}, //nolint:misspell // the slip is the input
		{"mistyped branch", "main..featrue", nil, "", `error: did you mean "feature"?`},
		{"git's word for staged", "cached", nil, "", `error: did you mean "staged"?`},
		{"wrong default", "master", nil, "", `error: did you mean "main"?`},
		{"no default", "", gitSteps("branch -m main other"), "", "error: BASE..feature"},
		{"no commits, HEAD", "HEAD", unborn, "", "error: no commits yet"},
		{"conflict, staged", "staged", conflictedMerge, "", "error: m1 is in conflict"},
		{"unrelated", "main", func(r *repo) { unborn(r); r.Commit("new") }, "", "error: unrelated"},
		{"shallow, no merge base", "feature", shallow, "", "error: git fetch --unshallow"},
		{"shallow, deepened", "feature", func(r *repo) { shallow(r); r.Git("fetch", "--unshallow") }, feature, toMain},
		{"shallow, no parent", "HEAD", func(r *repo) { *r = *r.Clone("--depth=1") }, "", "error: git fetch --deepen=1"},
		{"shallow, no ancestor", "HEAD~2", shallow, "", "error: git fetch --unshallow"},
		{"single branch", "", func(r *repo) { *r = *cloneOfMain(r, "--depth=1", "--branch=feature") }, "", "error: git fetch origin main:main"},
		{"single branch, cured", "", func(r *repo) {
			*r = *cloneOfMain(r, "--depth=1", "--branch=feature")
			gitSteps("fetch origin main:main", "fetch --unshallow")(r)
		}, feature, toMain},
		{"partial clone", "feature", func(r *repo) {
			r.Git("config", "uploadpack.allowFilter", "true")
			*r = *cloneOfMain(r, "--filter=blob:none")
		}, "", "error: git diff --stat"},
	}
	template := forkedRepo(t)
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t)
			r.Remove(".git")
			if err := os.CopyFS(r.Dir, os.DirFS(template.Dir)); err != nil {
				t.Fatal(err)
			}
			if tt.setup != nil {
				tt.setup(r)
			}
			change, err := Collect(t.Context(), r.Dir, tt.target)
			if words, fails := strings.CutPrefix(tt.says, "error: "); fails {
				if err == nil || !strings.Contains(err.Error(), words) {
					t.Fatalf("got %q and error %v, want an error with %q", change.Summary, err, words)
				}
				return
			} else if err != nil {
				t.Fatal(err)
			}
			if got := collectedPaths(change); got != tt.files {
				t.Errorf("files are %q, want %q", got, tt.files)
			}
			if summary := regexp.MustCompile(`\b[0-9a-f]{7}\b`).ReplaceAllString(change.Summary, "ID"); !strings.Contains(summary, tt.says) {
				t.Errorf("summary is %q, want it to hold %q", summary, tt.says)
			}
		})
	}
}

func TestCollectCommitIDs(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		r := forkedRepo(t, "--object-format="+format)
		id := r.Git("rev-parse", "feature~")
		for _, target := range []string{id, id[:8], strings.ToUpper(id[:8])} {
			change := mustCollect(t, r, target)
			if collectedPaths(change) != "f1" || change.Head != id || change.Base != r.Git("rev-parse", "v1^{}") {
				t.Errorf("%s gives %+v", target, change)
			}
		}
		r.Write("new", "new\n")
		for target, want := range map[string]string{"uncommitted": "new", r.Git("rev-parse", "v1~"): "root"} {
			if got := collectedPaths(mustCollect(t, r, target)); got != want {
				t.Errorf("%s: %q gives %s, want %s", format, target, got, want)
			}
		}
	}
}

func TestCollectLeavesWorkAlone(t *testing.T) {
	r := forkedRepo(t)
	r.Write("f1", "staged\n")
	r.Git("add", "f1")
	r.Write("f1", "edited\n")
	r.Write("new", "new\n")
	index := func() []byte {
		content, err := os.ReadFile(filepath.Join(r.Dir, ".git", "index"))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	before := index()
	for target, want := range map[string]string{"": "edited", "staged": "staged", "-- f1": "edited"} {
		if got := r.Git("cat-file", "blob", mustCollect(t, r, target).Head+":f1"); got != want {
			t.Errorf("the head of %q holds %q, want %q", target, got, want)
		}
	}
	if status := r.Git("--no-optional-locks", "status", "--porcelain"); !slices.Equal(index(), before) || status != "MM f1\n?? new" {
		t.Errorf("the index or the work tree changed; status is %q", status)
	}
}
