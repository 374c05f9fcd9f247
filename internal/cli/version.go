package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

const shortCommit = 10

func (a *app) showVersion() error {
	return a.say(fmt.Sprintf("%s version %s %s %s/%s", a.program.Name, version(), runtime.Version(), runtime.GOOS, runtime.GOARCH))
}

func version() string {
	info, _ := debug.ReadBuildInfo()
	return versionOf(cmp.Or(info, &debug.BuildInfo{}))
}

// versionOf names a build by its tag and its commit, as far as Go has recorded them.
func versionOf(info *debug.BuildInfo) string {
	recorded := map[string]string{}
	for _, setting := range info.Settings {
		recorded[setting.Key] = setting.Value
	}
	commit := recorded["vcs.revision"]
	commit = commit[:min(len(commit), shortCommit)]
	tag := strings.TrimSuffix(strings.Trim(info.Main.Version, "()"), "+dirty")
	if tag == "" || commit != "" && strings.Contains(tag, commit) { // Go makes one up for a commit that has none
		tag = "devel"
	}
	switch {
	case commit == "":
		return tag
	case recorded["vcs.modified"] == "true":
		return tag + " (commit " + commit + ", modified)"
	}
	return tag + " (commit " + commit + ")"
}
