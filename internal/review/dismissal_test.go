package review

import (
	"os"
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

func dismissal(id string) Dismissal {
	return Dismissal{ID: id, Path: "a.go", Title: "It <leaks>", Why: "Two\nlines", Severity: "warning", Fingerprint: fingerprint{}.String()}
}

func dismiss(t *testing.T, repo *gittest.Repo, ids ...string) string {
	t.Helper()
	d, err := OpenDismissals(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range ids {
		d.Add(dismissal(id))
	}
	if err := d.Save(); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(d.Path())
	return string(text)
}

func TestDismissalsOfTwoBranchesMerge(t *testing.T) {
	repo := gittest.New(t)
	dismiss(t, repo, "5")
	repo.Commit("Start")
	repo.Git("switch", "--quiet", "--create", "topic")
	dismiss(t, repo, "9")
	repo.Commit("One")
	repo.Git("switch", "--quiet", "main")
	dismiss(t, repo, "1", "1")
	repo.Commit("Another")
	repo.Git("merge", "--quiet", "--no-edit", "topic")
	if got, err := DismissedAt(t.Context(), repo.Dir, "HEAD"); err != nil || len(got) != 3 || got[2].Why != "Two\nlines" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDismissalsAsPeopleSaveThem(t *testing.T) {
	repo := gittest.New(t)
	line := strings.TrimSpace(dismiss(t, repo, "5"))
	repo.Write(DismissalFile, "\ufeff# Ours.\r\n\r\n  "+line)
	repo.Commit("Save")
	if got, err := DismissedAt(t.Context(), repo.Dir, "HEAD"); err != nil || len(got) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, want := dismiss(t, repo, "6"), "\ufeff# Ours.\r\n\r\n  "+line+"\r\n"+strings.Replace(line, "5", "6", 1)+"\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for damaged, want := range map[string]string{
		line[1:]: "one line of JSON", "<<<<<<< HEAD": "conflict", `{"id": "5"}`: `needs "id"`,
		strings.Replace(line, "warning", "bad", 1): `"severity"`, strings.Replace(line, "0.0.0.", "", 1): `"fingerprint"`,
	} {
		repo.Write(DismissalFile, line+"\n"+damaged+"\n")
		if _, err := DismissedAt(t.Context(), repo.Dir, ""); err == nil || !strings.Contains(err.Error(), DismissalFile+":2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", damaged, err)
		}
	}
}
