package settings

import (
	"path/filepath"

	"skillrun/internal/lang/definition"
)

// ClaudeFiles lists where Claude Code keeps the settings of a project's folder: the shared file, and then the local one.
func ClaudeFiles(project string) []string { return claudeFilesIn(filepath.Join(project, ".claude")) }

// UserClaudeFiles is [ClaudeFiles] for a home folder, which may be "" for none.
func UserClaudeFiles(home string) []string {
	if home == "" {
		return nil
	}
	return claudeFilesIn(definition.ClaudeFolder(home))
}

func claudeFilesIn(dir string) []string {
	return []string{filepath.Join(dir, "settings.json"), filepath.Join(dir, "settings.local.json")}
}
