package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/text/lazy"
)

// inheritedVariables lists the variables that git needs to start and to find the user's
// settings files. Keys, and variables that redirect git, are thus left behind.
var inheritedVariables = []string{
	"PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR", "SUDO_UID", "LD_LIBRARY_PATH", "DEVELOPER_DIR",
	"USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "PROGRAMDATA", "SYSTEMROOT", "TEMP", "TMP",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
}

type setting struct{ key, value string }

var noHooks = setting{"core.hookspath", os.DevNull}

// hardened returns a runner that overrides each setting with a fixed name that could start a program.
func hardened(dir string) runner {
	g := runner{
		dir: dir,
		env: []string{
			"LC_ALL=C",
			"GIT_ALLOW_PROTOCOL=", // a partial clone would fetch, through programs that its settings name
			"GIT_NO_LAZY_FETCH=1",
			"GIT_NO_REPLACE_OBJECTS=1",
			"GIT_OPTIONAL_LOCKS=0",
			"GIT_TERMINAL_PROMPT=0",
			"GIT_EDITOR=:",
		},
		settings: []setting{
			noHooks,
			{"core.fsmonitor", ""},
			{"core.bigfilethreshold", strconv.Itoa(MaxFileSize)}, // larger files are streamed
			{"core.safecrlf", "false"},
			{"core.splitindex", "false"},
			{"commit.gpgsign", "false"},
			{"tag.gpgsign", "false"},
			{"log.showsignature", "false"},
			{"gc.auto", "0"},
			{"maintenance.auto", "false"},
		},
	}
	g.env = append(g.env, inherit(inheritedVariables)...)
	// Containers often declare their checkout safe through the environment.
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range min(count, len(os.Environ())) {
		if key := os.Getenv(fmt.Sprint("GIT_CONFIG_KEY_", i)); strings.EqualFold(key, "safe.directory") {
			g.settings = append(g.settings, setting{key, os.Getenv(fmt.Sprint("GIT_CONFIG_VALUE_", i))})
		}
	}
	return g
}

// inherit returns the entries of the environment that have those names.
func inherit(names []string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

var (
	driverKey = lazy.Regexp(`^(filter\..*\.(clean|smudge|process|required)|diff\.(external|.*\.(command|textconv))|merge\..*\.driver)$`)
	hookKey   = lazy.Regexp(`^(hook\..*)\.command$`)
)

// withoutDrivers returns a runner that also overrides the filters, drivers and hooks
// that the user has named. It reads the settings to learn those names.
func (g runner) withoutDrivers(ctx context.Context) (runner, error) {
	listed, err := g.records(ctx, "config", "--list", "-z")
	if err != nil {
		return runner{}, err
	}
	if !slices.Contains(listed, noHooks.key+"\n"+noHooks.value) {
		return runner{}, errors.New("this git is too old to be run safely: install git 2.31 or later")
	}
	g.settings = slices.Clip(g.settings)
	for _, record := range listed {
		key, value, _ := strings.Cut(record, "\n")
		if m := filterKey().FindStringSubmatch(key); m != nil && value != "" {
			g.filters = append(g.filters, m[1])
		}
		if driverKey().MatchString(key) {
			g.settings = append(g.settings, setting{key, ""})
		} else if m := hookKey().FindStringSubmatch(key); m != nil {
			g.settings = append(g.settings, setting{m[1] + ".enabled", "false"})
		}
	}
	return g, nil
}

// environ passes settings as variables, since -c cannot spell a name that holds "=".
func (g runner) environ() []string {
	env := append(slices.Clone(g.env), fmt.Sprint("GIT_CONFIG_COUNT=", len(g.settings)))
	if g.index != "" {
		env = append(env, "GIT_INDEX_FILE="+g.index)
	}
	if g.objects != "" {
		env = append(env, "GIT_OBJECT_DIRECTORY="+g.objects)
	}
	for i, s := range g.settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return env
}
