package planner

import (
	"cmp"
	"slices"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/skill"
)

// Compile checks a skill and the skills that it calls. The plan is nil if any of the
// problems is an error. The vocabulary may be nil.
func Compile(s *skill.Skill, library *skill.Library, vocabulary *Vocabulary) (*Plan, skill.Diagnostics) {
	return compileFor(nil, handle.Unwrap(s), handle.Unwrap(library), cmp.Or(vocabulary, &Vocabulary{}))
}

func compileFor(given map[string]any, s *definition.Skill, library *definition.Library, vocabulary *Vocabulary) (*Plan, syntax.Diagnostics) {
	p := &program{library: library, vocabulary: vocabulary, given: given, plans: map[string]*Plan{}, depths: map[*Plan]int{}}
	plan := p.compile(s)
	ir.SetRecompiler(plan, func(inputs map[string]any) (*Plan, syntax.Diagnostics) {
		return compileFor(inputs, s, library, vocabulary)
	})
	if p.problems.Failed() {
		plan = nil
	}
	return plan, syntax.Diagnostics(p.problems).Sorted()
}

// A program is a skill with all that it calls.
type program struct {
	library    *definition.Library
	vocabulary *Vocabulary
	given      map[string]any   // the inputs of a run, if one of them names a skill
	plans      map[string]*Plan // by address
	depths     map[*Plan]int    // of the skills nested in each, itself included
	calling    []string         // the skills being compiled, the outermost first
	problems   syntax.Problems
}

// A compiler works on one skill.
type compiler struct {
	*program
	skill     *definition.Skill
	folders   folders
	positions map[string]int // of its named arguments
	tools     []string       // of a prompt that lists none
	inputs    []Input
	problems  syntax.Problems
	counts    counts

	scope     *scope
	needs     []*binding                 // what the formulas compiled so far refer to
	declared  map[string]bool            // every id in the skill
	enclosing []string                   // the ids of the steps being compiled
	hidden    map[string]string          // the finished repeating group that an id is in
	previous  map[repetition]*shape.Type // nil where it does not exist
	prompts   map[*definition.Agent]*expression.Template
	schemas   map[string]*shape.Type // by file name
}

func (p *program) compilerOf(s *definition.Skill) *compiler {
	return &compiler{
		program: p, skill: s, positions: positionsOf(s), tools: defaultTools(s), declared: map[string]bool{}, hidden: map[string]string{},
		previous: map[repetition]*shape.Type{}, prompts: map[*definition.Agent]*expression.Template{}, schemas: map[string]*shape.Type{},
	}
}

func (p *program) compile(s *definition.Skill) *Plan {
	if plan, ok := p.plans[s.Address()]; ok {
		return plan
	}
	p.calling = append(p.calling, s.Address())
	defer func() { p.calling = p.calling[:len(p.calling)-1] }()

	c := p.compilerOf(s)
	c.folders, c.problems = skillFolders(s), syntax.Problems(slices.Clone(s.Problems))
	root := &ir.Step{ID: s.ID, Title: s.Name, Kind: ir.Group}
	if s.Plain() {
		c.plain(root)
	} else {
		c.steps(root)
	}
	root.Each = root.Type
	plan := ir.NewPlan(s, c.inputs, root)
	for step := range root.All() {
		p.depths[plan] = max(p.depths[plan], 1+p.depths[step.Callee])
	}
	if len(c.problems) >= expression.MaxProblems && c.problems.Failed() {
		c.problems.Warnf(c.skill.Preamble, "checking stops after %d problems, so there may be more", expression.MaxProblems)
	}
	p.plans[s.Address()], p.problems = plan, append(p.problems, c.problems...)
	return plan
}

func (c *compiler) steps(root *ir.Step) {
	c.warnOfMisspelledKeys()
	c.inputs = c.readInputs()
	c.declare(c.skill.Steps)
	c.enter(map[string]*binding{
		"inputs":    {Type: inputsType(c.inputs, false)},
		"ARGUMENTS": {Type: shape.String},
		"ARGS":      {Type: shape.ListOf(shape.String)},
	})
	outer := inherited{preamble: c.promptText(root, c.skill.Preamble, nil)}
	completeTraits(root)
	result := keys{}
	if field, ok := c.skill.Frontmatter.Get("result"); ok {
		result["result"] = field
	}
	root.Type = c.group(root, c.skill.Steps, result, outer)
}

// plain compiles a skill without step blocks as one prompt.
func (c *compiler) plain(root *ir.Step) {
	s := c.skill
	if c.skill.Preamble.Value == "" && !c.problems.Failed() {
		c.problems.Warnf(c.skill.Preamble, "this skill has no text; write what to do below the frontmatter")
	}
	step := &ir.Step{ID: "prompt", Title: s.Name, Kind: ir.Prompt, Type: shape.String, Each: shape.String}
	step.Agent = &ir.AgentSelection{Fork: true, Attachments: c.promptText(step, c.skill.Preamble, nil)}
	var agent *definition.Agent
	if s.Fork || c.skill.Agent.Value != "" {
		agent = c.defaultAgent()
	}
	c.assign(step, map[string]*definition.Agent{"": agent}, nil)
	completeTraits(step)
	root.Steps, root.Type, root.Traits = []*ir.Step{step}, step.Type, step.Traits
}

// inherited is what a step takes over from the groups that it is in.
type inherited struct {
	agentKeys agentKeys
	fork      bool
	readonly  bool
	at        bool
	// The paths that the preamble and the groups' texts attach.
	preamble, groups []*expression.Template
}

// group compiles the steps of a group, and returns the type of its result.
func (c *compiler) group(s *ir.Step, sections []*syntax.Step, k keys, outer inherited) *shape.Type {
	s.Steps = nil
	for _, section := range sections {
		step := c.step(section, outer)
		s.Steps = append(s.Steps, step)
		s.Traits |= step.Traits &^ ir.HasResult
	}
	if field, ok := k["result"]; ok {
		s.Finally = waitsFor(c.collect(func() { s.Result = c.computed(field) }))
		s.Traits |= ir.MayHaveResult | ir.HasResult
		return s.Result.Type
	}
	sources, certain := resultSources(s.Steps)
	if certain {
		s.Traits |= ir.HasResult
	}
	result := shape.Nil
	for _, step := range sources {
		result = shape.Union(step.Type, result)
	}
	return result
}

// resultSources lists the steps that can be the last to run and have a result, and says whether one always is.
func resultSources(steps []*ir.Step) (sources []*ir.Step, certain bool) {
	firstExit := slices.IndexFunc(steps, func(step *ir.Step) bool { return step.Traits&(ir.Interrupts|ir.Fails) != 0 })
	for i, step := range slices.Backward(steps) {
		if step.Traits&ir.MayHaveResult != 0 {
			sources = append(sources, step)
		}
		if step.Traits&ir.HasResult != 0 && (firstExit < 0 || i <= firstExit) {
			return sources, true
		}
	}
	return sources, false
}

func (c *compiler) expression(text syntax.Text) *expression.Expr {
	if !c.countPiece(text, len(text.Trim().Value)) {
		return &expression.Expr{Type: shape.Any}
	}
	return c.compileCounted(text, &c.problems)
}

func (c *compiler) condition(field syntax.Field) *expression.Expr {
	e := c.expression(field.Text())
	if problem := expression.NotACondition(e.Type); problem != "" {
		c.problems.Errorf(field.Text(), "%s", problem)
	}
	return e
}
