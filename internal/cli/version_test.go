package cli

import (
	"runtime/debug"
	"testing"
)

func TestVersionOf(t *testing.T) {
	for _, test := range []struct{ version, commit, modified, want string }{
		{"(devel)", "", "", "devel"},
		{"v1.2.0", "", "", "v1.2.0"},
		{"v1.2.0", "0123456789abcdef", "false", "v1.2.0 (commit 0123456789)"},
		{"v1.2.0+dirty", "0123456789abcdef", "true", "v1.2.0 (commit 0123456789, modified)"},
		{"v0.0.0-20260105093012-0123456789ab", "0123456789abcdef", "false", "devel (commit 0123456789)"},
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
