package expression

import (
	"cmp"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"

	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
)

// A checker infers the type of an expression, and rewrites its tree so that it runs
// on shape values. After a problem it goes on with Any, which fits everywhere.
type checker struct {
	text         syntax.Text
	added        []int // where parseObjects put parentheses, which shift the parser's places
	scope        Scope
	problems     *syntax.Problems
	checked      map[ast.Node]checkedNode
	moved        map[*ast.Node]*ast.Node // where a rewrite put the node of a slot
	refs         map[string]Ref
	functions    conf.FunctionsTable
	lets         []shape.Field // variables, the innermost last
	item, acc    *shape.Type   // # and #acc, inside a closure
	mayBeNil     ast.Node      // the left side of ?? or == nil, which stays nil if it is missing
	size         int           // of the tree so far, in nodes
	typeParts    int           // the sizes of the nodes' types so far, added up
	inConditions int           // how many conditions of a ? b : c the check is inside
	failed       bool
	reportedUpTo int // the offset up to which unknown names need no report
}

// at returns the text from a character on: expr counts characters, not bytes.
func (c *checker) at(character int) syntax.Text { return c.text.From(c.offset(character)) }

func (c *checker) offset(character int) int {
	added, _ := slices.BinarySearch(c.added, character)
	character -= added
	for offset := range c.text.Value {
		if character--; character < 0 {
			return offset
		}
	}
	return len(c.text.Value)
}

func (c *checker) errorf(node ast.Node, format string, args ...any) *shape.Type {
	c.failed = true
	if !tooManyProblems(c.problems) {
		c.problems.Errorf(c.at(node.Location().From), format, args...)
	}
	return shape.Any
}

// The limits that keep the check of one expression quick.
const (
	maxSize      = 10_000  // the parser's limit again, for a tree that uses a node twice
	maxTypeParts = 500_000 // the sizes of the types of all nodes together

	// maxInConditions bounds a ? b : c within the condition of another. Each keeps its
	// condition's source to explain itself, which takes time for all that is inside.
	maxInConditions = 8

	tooLarge = "an expression may have at most 10,000 parts, and this one is too long or too deep; split it into `value` steps"
	tooWide  = "the values in an expression may have at most 500,000 fields and choices together, counted at each use; split it into `value` steps"
)

// checkRoot is check for the root of a tree, and reports a tree that is over the limits.
func (c *checker) checkRoot(root *ast.Node) *shape.Type {
	c.size, c.typeParts = 0, 0
	switch result := c.check(root); {
	case c.size > maxSize:
		return c.errorf(*root, tooLarge)
	case c.typeParts > maxTypeParts:
		return c.errorf(*root, tooWide)
	default:
		return result
	}
}

// check returns the type of the node in a slot, and puts the rewritten node there. It does
// the work once, although the parser may put one node in two slots, as b in a < b < c.
func (c *checker) check(slot *ast.Node) *shape.Type {
	if c.typeParts > maxTypeParts {
		return shape.Any
	}
	original, before := *slot, c.size
	done, ok := c.checked[original]
	if !ok {
		t := c.infer(slot).Bounded()
		done = checkedNode{*slot, t, c.size + 1 - before}
		c.checked[original] = done
	}
	*slot, c.size = done.node, min(before+done.size, maxSize+1)
	c.typeParts += done.result.Size()
	return done.result
}

type checkedNode struct {
	node   ast.Node
	result *shape.Type
	size   int
}

func (c *checker) checkAll(nodes []ast.Node) []*shape.Type {
	types := make([]*shape.Type, len(nodes))
	for i := range nodes {
		types[i] = c.check(&nodes[i])
	}
	return types
}

func (c *checker) infer(slot *ast.Node) *shape.Type {
	switch n := (*slot).(type) {
	case *ast.NilNode:
		return shape.Nil
	case *ast.IntegerNode:
		return shape.Int
	case *ast.FloatNode:
		return shape.Number
	case *ast.BoolNode:
		return shape.Bool
	case *ast.StringNode:
		return &shape.Type{Kind: shape.KindString, Literals: []string{n.Value}}
	case *ast.IdentifierNode:
		if t, ok := c.let(n.Value); ok {
			return t
		}
		return c.refer(slot, Ref{Value, n.Value})
	case *ast.PointerNode:
		return c.pointer(n)
	case *ast.UnaryNode:
		return c.unary(slot, n)
	case *ast.BinaryNode:
		result := c.binary(slot, n)
		c.guardOverflow(slot, n)
		return result
	case *ast.ChainNode:
		if c.mayBeNil == n {
			c.mayBeNil = n.Node
		}
		return c.check(&n.Node)
	case *ast.MemberNode:
		return c.member(slot, n)
	case *ast.SliceNode:
		return c.slice(slot, n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.ArrayNode:
		return shape.ListOf(shape.Union(c.checkAll(n.Nodes)...))
	case *ast.MapNode:
		return c.object(n)
	case *ast.VariableDeclaratorNode:
		c.lets = append(c.lets, shape.Field{Name: n.Name, Type: c.check(&n.Value)})
		defer func() { c.lets = c.lets[:len(c.lets)-1] }()
		return c.check(&n.Expr)
	case *ast.SequenceNode:
		return c.checkAll(n.Nodes)[len(n.Nodes)-1]
	case *ast.BuiltinNode:
		return c.builtin(slot, n)
	case *ast.CallNode:
		return c.call(slot, n)
	}
	return c.errorf(*slot, "this has no place in a skill's expression; use text, numbers, lists and objects")
}

func (c *checker) conditional(n *ast.ConditionalNode) *shape.Type {
	if c.inConditions > maxInConditions {
		c.size = maxSize + 1
		return shape.Any
	}
	c.inConditions++
	c.condition(&n.Cond)
	c.inConditions--
	return shape.Union(c.check(&n.Exp1), c.check(&n.Exp2))
}

func (c *checker) pointer(n *ast.PointerNode) *shape.Type {
	switch {
	case n.Name == "":
		return c.item
	case n.Name == "index":
		return shape.Int
	case n.Name == "acc" && c.acc != nil:
		return c.acc
	}
	return c.errorf(n, "there is no #%s here; write #.%[1]s for a field of the item", n.Name)
}

// expect checks a node that must fit a type, and returns its own.
func (c *checker) expect(slot *ast.Node, want *shape.Type) *shape.Type {
	t := c.check(slot)
	if err := want.Accepts(t); err != nil {
		return c.errorf(*slot, "%v", err)
	}
	return t
}

func (c *checker) condition(slot *ast.Node) *shape.Type {
	if problem := NotACondition(c.check(slot)); problem != "" {
		c.errorf(*slot, "%s", problem)
	}
	return shape.Bool
}

var conditionCures = map[shape.Kind]string{
	shape.KindString: `; compare it, as in x != ""`,
	shape.KindList:   "; test its length, as in len(x) > 0",
	shape.KindInt:    "; compare it, as in x > 0",
	shape.KindNumber: "; compare it, as in x > 0",
	shape.KindObject: "; test one of its fields",
}

// NotACondition says why a value of the type is not true or false, and how to test it instead.
func NotACondition(t *shape.Type) string {
	if t.Unknown() || t.Kind == shape.KindBool {
		return ""
	}
	return "a condition is true or false, and this is " + t.String() + conditionCures[t.Kind]
}

func (c *checker) slice(slot *ast.Node, n *ast.SliceNode) *shape.Type {
	base := c.check(&n.Node)
	for _, bound := range []*ast.Node{&n.From, &n.To} {
		if *bound != nil {
			c.expect(bound, shape.Int)
		}
	}
	from, to := cmp.Or[ast.Node](n.From, &ast.IntegerNode{}), cmp.Or[ast.Node](n.To, &ast.ConstantNode{Value: math.MaxInt})
	ast.Patch(slot, c.goCall("slice", slice, n.Node, from, to))
	switch {
	case base.Kind == shape.KindString:
		return shape.String
	case base.Kind != shape.KindList && !base.Unknown():
		return c.errorf(n, "only a list or text can be sliced, and this is %s", base)
	}
	return base
}

func (c *checker) object(n *ast.MapNode) *shape.Type {
	object, computed, seen := shape.ObjectOf(), false, map[string]bool{}
	for _, node := range n.Pairs {
		pair := node.(*ast.PairNode)
		field := shape.Field{Type: c.check(&pair.Value)}
		if key, ok := pair.Key.(*ast.StringNode); !ok {
			c.key(&pair.Key)
			computed = true
		} else if seen[key.Value] {
			c.errorf(key, "the field %q is set twice; remove one", key.Value)
		} else {
			field.Name, seen[key.Value] = key.Value, true
		}
		object.Fields = append(object.Fields, field)
	}
	if computed {
		return shape.MapOf(object.Values())
	}
	return object
}
