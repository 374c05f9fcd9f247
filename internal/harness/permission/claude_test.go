package permission

import (
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

const (
	sharedFile = ".claude/settings.json"
	localFile  = ".claude/settings.local.json"
)

func denying(names string) string {
	var rules []string
	for name := range strings.FieldsSeq(names) {
		rules = append(rules, `"Read(`+name+`)"`)
	}
	return `{"permissions": {"deny": [` + strings.Join(rules, ",\r\n") + `]}}`
}

func TestWhichRulesHoldInAReview(t *testing.T) {
	for name, c := range map[string]struct {
		change, after func(*gittest.Repo)
		want          string
	}{
		"the change removes the rule": {change: func(r *gittest.Repo) { r.Write(sharedFile, "{}") }, want: "base"},
		"it adds one":                 {change: func(r *gittest.Repo) { r.Write(sharedFile, denying("base evil")) }, want: "base"},
		"it commits a local file":     {change: func(r *gittest.Repo) { r.Write(localFile, denying("evil")) }, want: "base"},
		"it breaks the file":          {change: func(r *gittest.Repo) { r.Write(sharedFile, "{") }, want: "base"},
		"it adds a link": {change: func(r *gittest.Repo) {
			r.Write("other.json", denying("**"))
			r.Symlink(localFile, "../other.json")
		}, want: "base"},
		"the person adds one beside the change's": {
			change: func(r *gittest.Repo) { r.Write(sharedFile, denying("evil")) },
			after:  func(r *gittest.Repo) { r.Write(sharedFile, denying("evil mine")) }, want: "base mine",
		},
		"the person has a local file with a byte order mark": {
			after: func(r *gittest.Repo) { r.Write(localFile, "\uFEFF// mine\r\n"+denying("mine")) }, want: "base mine",
		},
		"a later commit adds one": {after: func(r *gittest.Repo) {
			r.Write(sharedFile, denying("mine"))
			r.Commit("Later")
		}, want: "base mine"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Write(sharedFile, denying("base"))
			change := Change{Base: repo.Commit("Base")}
			repo.Write("evil", "")
			if c.change != nil {
				c.change(repo)
			}
			change.Head = repo.Commit("Head")
			if c.after != nil {
				c.after(repo)
			}
			withheld, err := Withheld(t.Context(), repo.Dir, change)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, file := range []string{"base", "evil", "mine"} {
				if withheld(file) != "" {
					got = append(got, file)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q withheld, want %q", got, c.want)
			}
		})
	}
}
