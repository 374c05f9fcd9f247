// Package effort names how hard a model is asked to think.
package effort

import (
	"errors"
	"slices"
	"strings"
)

// Levels are the values of `effort`, from least to most. The empty value leaves the choice to the model.
var Levels = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Parse returns the level that a text names, in any letter case. Its error is the rest of a sentence that begins with the key.
func Parse(text string) (string, error) {
	level := strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains(Levels, level) {
		return "", errors.New("takes one of " + strings.Join(Levels, ", "))
	}
	return level, nil
}
