package app

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

func (inv *invocation) showVersion() error {
	return inv.say(fmt.Sprintf("%s version %s %s %s/%s", inv.program.Name, version(), runtime.Version(), runtime.GOOS, runtime.GOARCH))
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return versionOf(info)
}

// versionOf names a build by its tag and its commit, as far as Go has recorded them.
func versionOf(info *debug.BuildInfo) string {
	recorded := map[string]string{}
	for _, setting := range info.Settings {
		recorded[setting.Key] = setting.Value
	}
	name, commit := cmp.Or(info.Main.Version, "(devel)"), recorded["vcs.revision"]
	if commit == "" {
		return name
	}
	commit = commit[:min(len(commit), shortID)]
	if recorded["vcs.modified"] == "true" {
		commit += ", modified"
	}
	return name + " (commit " + commit + ")"
}
