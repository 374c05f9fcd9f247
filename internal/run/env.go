package run

import (
	"errors"
	"io/fs"
	"os"
	"sync"

	"skillrun/examples"
	"skillrun/internal/harness/settings"
	"skillrun/internal/run/store"
)

// An Env is what belongs to the user and not to a workspace: their folders and their settings.
type Env struct {
	Home    string // without one there are no personal skills
	Folders settings.Folders
	Bundled fs.FS // the built-in skills

	// Settings reads the settings when it is first called, and returns the same ones from then on.
	Settings func() (*settings.Settings, error)
}

// NewEnv returns an Env that has read nothing yet.
func NewEnv(home string, folders settings.Folders) Env {
	return Env{Home: home, Folders: folders, Bundled: examples.Skills}.Reload()
}

// Reload returns an Env that reads the settings again, for a process that serves runs for long.
func (e Env) Reload() Env {
	e.Settings = sync.OnceValues(func() (*settings.Settings, error) { return settings.Load(e.Folders.Config, e.Home, os.Getenv) })
	return e
}

// OpenStore opens the user's run store.
func (e Env) OpenStore() (*store.Store, error) {
	if e.Folders.Data == "" {
		return nil, errors.New("there is no home folder for the run store; set SKILLRUN_HOME")
	}
	return store.Open(e.Folders.Data)
}
