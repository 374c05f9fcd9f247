package skill

// Projects lists the folders whose settings are the project's: the workspace, and its parents up to the repository's root.
func (l *Library) Projects() []string {
	var dirs []string
	for _, root := range l.roots {
		if root.Origin == Project {
			dirs = append(dirs, root.Path())
		}
	}
	return dirs
}

// Folders lists those that come with the skill, and that its agents may read: its own, and its
// plugin's. A command or another loose file has no folder of its own.
func (s *Skill) Folders() []Location {
	var folders []Location
	if s.File.Origin != "" && isSkillFile(s.File) {
		folders = append(folders, s.File.Dir())
	}
	if plugin, ok := s.Plugin(); ok {
		folders = append(folders, plugin)
	}
	return folders
}

// Names lists all that the agent answers to, its ID first.
func (a *Agent) Names() []string {
	if a.ID == "" {
		return nil
	}
	return append([]string{a.ID, a.Name}, a.aliases...)
}
