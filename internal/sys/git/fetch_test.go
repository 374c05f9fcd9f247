package git_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"skillrun/internal/sys/git"
	"skillrun/internal/sys/git/gittest"
)

// An old ancestor that both sides reach must not pass for a merge base that the boundary hides.
func TestFetchMergeBaseLooksPastTheShallowBoundary(t *testing.T) {
	origin := gittest.New(t)
	root := origin.Commit("Root")
	want := origin.Commit("Fork point")
	tree := origin.Git("rev-parse", "HEAD^{tree}")
	head := origin.Git("commit-tree", "-m", "Head", "-p", want, tree)
	origin.Git("update-ref", "refs/pull/1/head", head)
	origin.Commit("Hidden")
	boundary := origin.Commit("Boundary")
	clone := origin.Clone("--depth=1")
	base := origin.Git("commit-tree", "-m", "Merge", "-p", boundary, "-p", root, tree)
	origin.Git("update-ref", "refs/heads/main", base)

	repo, err := git.Open(t.Context(), clone.Dir)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := repo.FetchMergeBase(t.Context(), git.Source{URL: origin.Dir}, base, head); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestFetchRunsNoProgramThatSettingsName(t *testing.T) {
	origin := gittest.New(t)
	base := origin.Commit("Start")
	clone := origin.Clone("--reference=" + origin.Dir)
	head := origin.Commit("Change")
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer locked.Close()
	ran := filepath.Join(t.TempDir(), "ran")
	program := fmt.Sprintf("touch '%s' #", filepath.ToSlash(ran))
	for key, value := range map[string]string{
		"credential.helper": "!" + program, "credential." + locked.URL + ".helper": "!" + program,
		"core.sshCommand": program, "core.alternateRefsCommand": program, "url.ssh://" + locked.Listener.Addr().String() + ".insteadOf": locked.URL,
	} {
		clone.Git("config", key, value)
	}
	repo, err := git.Open(t.Context(), clone.Dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := repo.FetchMergeBase(t.Context(), git.Source{URL: locked.URL + "/r.git"}, base, "1234567890123456789012345678901234567890"); err == nil {
		t.Error("a fetch without a password succeeded")
	}
	if got, err := repo.FetchMergeBase(t.Context(), git.Source{URL: origin.Dir}, base, head); got != base || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, base)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program ran")
	}
}
