package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"

	"skillrun/engine"
	"skillrun/internal/author/agentedit"
	"skillrun/internal/text/term"
)

// canShowForm reports whether a user is at a terminal.
func (a *app) canShowForm() bool {
	return term.IsTerminal(a.in) && term.IsTerminal(os.Stderr)
}

var errCancelled = exitError{exitCodes[engine.Interrupted], errors.New("cancelled; nothing was changed")}

func (a *app) showForm(ctx context.Context, form *huh.Form) error {
	keys := huh.NewDefaultKeyMap()
	keys.Quit.SetKeys("ctrl+c", "esc")
	keys.Text.NewLine.SetHelp("ctrl+j", "new line")
	keys.Text.Editor.SetHelp("ctrl+e", "editor")
	form.WithKeyMap(keys).WithTheme(huh.ThemeFunc(huh.ThemeBase16)).WithInput(a.in).WithOutput(os.Stderr)
	err := form.RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) || ctx.Err() != nil {
		return errCancelled
	}
	return err
}

func (a *app) askID(ctx context.Context, check func(string) error) (id string, err error) {
	field := huh.NewInput().Title("Name of the new agent").Placeholder("test-writer").Value(&id).
		Validate(func(id string) error { return check(strings.TrimSpace(id)) })
	err = a.showForm(ctx, huh.NewForm(huh.NewGroup(field)))
	return strings.TrimSpace(id), err
}

func (a *app) confirmRemoval(ctx context.Context, what string) error {
	var sure bool
	question := huh.NewConfirm().Title("Remove " + term.Line(what) + "?").WithButtonAlignment(lipgloss.Left).Value(&sure)
	err := a.showForm(ctx, huh.NewForm(huh.NewGroup(question)))
	if err == nil && !sure {
		return failure(errCancelled.err)
	}
	return err
}

// A formField is how the form asks for a field. One with lines is a box of that height.
type formField struct {
	field              agentedit.Field
	title, placeholder string
	lines              int
}

var formPages = [][]formField{
	{
		{agentedit.Name, "Name", "its file's name", 0},
		{agentedit.Description, "Description", "When should a model choose this agent?", 3},
		{agentedit.Prompt, "Prompt", "You are…", 9},
	},
	{
		{agentedit.Tools, "Tools", "all of its caller's; or such as Read, Grep, Bash(git log *); or none", 0},
		{agentedit.Model, "Model", "the run's; or an alias, or PROFILE/NAME", 0},
		{agentedit.Profile, "Profile", "the run's; or one of your settings or of Snow CLI", 0},
		{agentedit.MaxTurns, "Most turns", "50", 0},
	},
}

// askFields shows some fields in a form, and returns those that the user changed.
func (a *app) askFields(ctx context.Context, title string, values agentedit.Values, try func(agentedit.Values) error) (agentedit.Values, error) {
	shown, widgets := agentedit.Values{}, map[agentedit.Field]huh.Field{}
	changes := func() agentedit.Values {
		changed := agentedit.Values{}
		for field, widget := range widgets {
			if value := widget.GetValue().(string); value != shown[field] {
				changed[field] = restoreTabs(value, shown[field], values[field])
			}
		}
		return changed
	}
	var groups []*huh.Group
	for _, page := range formPages {
		var fields []huh.Field
		for _, f := range page {
			value, exists := values[f.field]
			if !exists {
				continue
			}
			// Trying the whole change at each field keeps a refusal from losing what was typed.
			check := func(string) error {
				if f.field == agentedit.Description && changes()[f.field] == "" {
					return nil // the prompt is still to come
				}
				return try(changes())
			}
			widgets[f.field], shown[f.field] = f.widget(value, check)
			fields = append(fields, widgets[f.field])
		}
		groups = append(groups, huh.NewGroup(fields...).Title(term.Line(title)))
	}
	err := a.showForm(ctx, huh.NewForm(groups...).WithViewHook(func(view tea.View) tea.View {
		view.AltScreen = true
		return view
	}))
	return changes(), err
}

// restoreTabs gives the lines that were not touched their tabs back.
func restoreTabs(typed, shown, original string) string {
	lines, originals, was := strings.Split(typed, "\n"), strings.Split(original, "\n"), map[string]string{}
	if shown := strings.Split(shown, "\n"); len(shown) == len(originals) {
		for i, line := range shown {
			was[line] = originals[i]
		}
	}
	for i, line := range lines {
		if original, kept := was[line]; kept {
			lines[i] = original
		}
	}
	return strings.Join(lines, "\n")
}

// widget also returns the value as the widget holds it, which is without tabs and control characters.
func (f formField) widget(value string, check func(string) error) (huh.Field, string) {
	if f.lines > 0 {
		box := huh.NewText().Title(f.title).Placeholder(f.placeholder).Lines(f.lines).Value(&value)
		box.Blur() // which stores what it holds
		return box.Validate(check), value
	}
	line := huh.NewInput().Title(f.title).Placeholder(f.placeholder).Value(&value)
	line.Blur()
	return line.Validate(check), value
}
