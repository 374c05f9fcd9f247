package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/internal/lang/shape"
	"skillrun/internal/text/suggest"
)

// scanned are the words of a command line, told apart.
type scanned struct {
	flags    []string // each as one word
	operands []string
	dashes   int      // the operands before the -- that ends the flags, or -1
	waiting  cli.Flag // the last word, if that is a flag without its value
	unknown  bool     // a flag is none of the known ones
	doubtful []doubt
	err      error // of the first flag that is unknown or lacks its value
}

// A doubt is a word after an unknown flag, which may or may not be that flag's value.
type doubt struct {
	flag, word string
	before     int // operands
}

func scan(args []string, known []cli.Flag) (s scanned) {
	s.dashes = -1
	for ; len(args) > 0; args = args[1:] {
		word := args[0]
		if word == "--" {
			s.dashes, s.operands = len(s.operands), append(s.operands, args[1:]...)
			break
		}
		if !strings.HasPrefix(word, "-") || word == "-" {
			s.operands = append(s.operands, word)
			continue
		}
		typed, value, joined := strings.Cut(word, "=")
		name := flagName(strings.TrimLeft(typed, "-"))
		flag := findFlag(known, name)
		_, isSwitch := flag.(*cli.BoolFlag)
		next := ""
		if len(args) > 1 {
			next = args[1]
		}
		switch {
		case flag == nil:
			s.unknown = true
			s.fail(unknownFlag(typed, name, known))
			if !joined && next != "" && !strings.HasPrefix(next, "-") {
				s.doubtful, args = append(s.doubtful, doubt{name, next, len(s.operands)}), args[1:]
			}
			continue
		case isSwitch:
			if !joined && (next == "true" || next == "false") {
				value, args = next, args[1:]
			} else if !joined {
				value = "true"
			}
			on, err := shape.Bool.Parse(value)
			if err != nil {
				s.fail(fmt.Errorf("--%s is true or false: %w", name, err))
			}
			value = shape.Text(on)
		case joined:
		case len(args) > 1:
			value, args = next, args[1:]
		case name == "args":
			s.waiting = flag
		default:
			s.waiting = flag
			s.fail(fmt.Errorf("%s needs a value, as in `%[1]s %s`", word, placeholderOf(flag)))
		}
		s.fail(checkNumber(flag, value))
		s.flags = append(s.flags, "--"+name+"="+value)
	}
	return s
}

// checkNumber refuses what the library would, which only says "parse error".
func checkNumber(flag cli.Flag, value string) error {
	switch flag := flag.(type) {
	case *cli.IntFlag:
		if _, err := strconv.ParseInt(value, 0, 0); err != nil {
			return fmt.Errorf("--%s takes a whole number in plain digits, not %q", flag.Name, value)
		}
	case *cli.Float64Flag:
		if _, err := strconv.ParseFloat(value, 64); err != nil {
			return fmt.Errorf("--%s takes a number such as 2.50, not %q", flag.Name, value)
		}
	}
	return nil
}

func (s *scanned) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanned) value(name string) string {
	for _, flag := range slices.Backward(s.flags) {
		if value, ok := strings.CutPrefix(flag, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

// has reports whether a flag is on the line.
func (s *scanned) has(name string) bool {
	return slices.ContainsFunc(s.flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") })
}

func unknownFlag(typed, name string, known []cli.Flag) error {
	var names []string
	for _, flag := range known {
		names = append(names, flag.Names()...)
	}
	if positive, ok := strings.CutPrefix(name, "no-"); ok && slices.Contains(names, positive) {
		return fmt.Errorf("there is no flag %s; did you mean --%s=false?", typed, positive)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("there is no flag %s; did you mean %s?", typed, dashed(nearest))
	}
	if args := findFlag(known, "args"); args == nil || !isVisible(args) {
		return fmt.Errorf("there is no flag %s; add --help to see them all", typed)
	}
	return fmt.Errorf("there is no flag %s; add --help to see them all, or put text for the skill in --args", typed)
}
