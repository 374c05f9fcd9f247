package app

import (
	"runtime/debug"
	"testing"
)

func TestVersionOf(t *testing.T) {
	for _, test := range []struct{ version, commit, modified, want string }{
		{"", "", "", "(devel)"},
		{"v1.2.0", "", "", "v1.2.0"},
		{"v1.2.0", "0123456789abcdef", "false", "v1.2.0 (commit 0123456789)"},
		{"(devel)", "0123456789abcdef", "true", "(devel) (commit 0123456789, modified)"},
	} {
		info := &debug.BuildInfo{
			Main:     debug.Module{Version: test.version},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: test.commit}, {Key: "vcs.modified", Value: test.modified}},
		}
		if got := versionOf(info); got != test.want {
			t.Errorf("got %q, and not %q", got, test.want)
		}
	}
}
