package skill

// Revised returns the skill as it would be if its file held another text. It has the
// same place, and so sees the same agents, skills and schemas. Nothing is written.
func (s *Skill) Revised(text string) *Skill {
	file := s.File
	file.draft = &text
	revised := parseSkill(file)
	revised.File = s.File
	return revised
}
