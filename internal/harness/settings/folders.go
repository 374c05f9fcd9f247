package settings

import (
	"cmp"
	"path/filepath"
	"runtime"
)

// Folders are skillrun's own. One is empty if the environment does not tell where it is; it may not exist yet.
type Folders struct {
	Config string // holds settings.yaml
	Data   string // holds the run store
}

// Locate returns $SKILLRUN_HOME for both folders if it is set, and else the user's standard ones.
func Locate(getenv func(string) string) Folders { return locate(runtime.GOOS, getenv) }

func locate(system string, getenv func(string) string) Folders {
	if home := getenv("SKILLRUN_HOME"); home != "" {
		if absolute, err := filepath.Abs(home); err == nil {
			home = absolute
		}
		return Folders{home, home}
	}
	// A relative path would lead into whichever project is the current folder.
	under := func(variable, path string) string {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, path, "skillrun")
		}
		return ""
	}
	config, data := under("HOME", ".config"), under("HOME", ".local/share")
	switch system {
	case "windows":
		config, data = under("APPDATA", ""), under("LOCALAPPDATA", "")
	case "darwin":
		config = under("HOME", "Library/Application Support")
		data = config
	}
	return Folders{cmp.Or(under("XDG_CONFIG_HOME", ""), config), cmp.Or(under("XDG_DATA_HOME", ""), data)}
}
