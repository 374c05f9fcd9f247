package settings

import (
	"os"
	"path/filepath"
)

// ClaudeFiles lists where Claude Code keeps the settings of a project's folder: the shared file, and then the local one.
func ClaudeFiles(project string) []string { return claudeFilesIn(filepath.Join(project, ".claude")) }

// UserClaudeFiles is [ClaudeFiles] for a home folder, which may be "" for none.
// For that of the current user, $CLAUDE_CONFIG_DIR takes the place of ~/.claude.
func UserClaudeFiles(home string) []string {
	current, _ := os.UserHomeDir()
	switch dir := os.Getenv("CLAUDE_CONFIG_DIR"); {
	case home == "":
		return nil
	case home == current && filepath.IsAbs(dir):
		return claudeFilesIn(dir)
	}
	return ClaudeFiles(home)
}

func claudeFilesIn(dir string) []string {
	return []string{filepath.Join(dir, "settings.json"), filepath.Join(dir, "settings.local.json")}
}
