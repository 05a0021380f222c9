package site

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgradebot/upgradebot/triage"
)

// Costs are in CEL's units, of about one operation each.
const (
	expressionCost = 100_000
	playbookCost   = 5_000_000 // over all the objects of one run
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("object", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("now", cel.TimestampType),
		cel.Variable("cluster.version", cel.StringType),
		cel.Variable("cluster.target", cel.StringType),
		cel.Variable("cluster.updating", cel.BoolType),
		cel.Function("condition", cel.Overload("condition", []*cel.Type{cel.DynType, cel.StringType},
			cel.MapType(cel.StringType, cel.StringType), cel.BinaryBinding(findCondition))),
		cel.Function("versionBefore", cel.Overload("versionBefore", []*cel.Type{cel.StringType, cel.StringType},
			cel.BoolType, cel.BinaryBinding(versionBefore))),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
	)
})

// findCondition returns an entry of status.conditions. One that is not there has every field empty.
func findCondition(of, kind ref.Val) ref.Val {
	found := map[string]string{"status": "", "reason": "", "message": "", "lastTransitionTime": ""}
	fields, _ := of.Value().(map[string]any)
	list, _, _ := unstructured.NestedFieldNoCopy(fields, "status", "conditions")
	conditions, _ := list.([]any)
	for _, entry := range conditions {
		if condition, _ := entry.(map[string]any); condition["type"] == kind.Value() {
			for key := range found {
				found[key], _ = condition[key].(string)
			}
		}
	}
	return types.DefaultTypeAdapter.NativeToValue(found)
}

// versionBefore compares by number, so 4.9 is before 4.10. An empty version is before none.
func versionBefore(a, b ref.Val) ref.Val {
	if a == types.String("") {
		return types.False
	}
	x, errX := version.ParseGeneric(fmt.Sprint(a))
	y, errY := version.ParseGeneric(fmt.Sprint(b))
	if err := errors.Join(errX, errY); err != nil {
		return types.WrapErr(err)
	}
	return types.Bool(x.LessThan(y))
}

type expression struct {
	source  string
	where   string // file and line
	program cel.Program
	output  *cel.Type
}

func (l *loader) expression(s scalar) expression {
	e := expression{source: s.text, where: fmt.Sprintf("%s:%d", l.file, s.line), output: cel.DynType}
	if l.expressions, l.cel = l.expressions+1, l.cel+len(s.text); l.expressions > mostExpressions || l.cel > mostCEL {
		l.overLimit = fmt.Errorf("over the limit of %d expressions, or %d KiB of them", mostExpressions, mostCEL>>10)
		return e
	}
	env, err := environment()
	if err != nil {
		l.fail(s.line, "%v", err)
		return e
	}
	ast, issues := env.Compile(s.text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		l.fail(s.line+max(first.Location.Line()-1, 0), "%s, in %q", strings.TrimSuffix(first.Message, " (in container '')"), triage.Clip(s.text, 120))
		return e
	}
	if e.program, err = env.Program(ast, cel.CostLimit(expressionCost), cel.EvalOptions(cel.OptOptimize)); err != nil {
		l.fail(s.line, "%v", err)
	}
	e.output = ast.OutputType()
	return e
}

func (l *loader) condition(s scalar) expression {
	e := l.expression(s)
	if !e.output.IsAssignableType(cel.BoolType) {
		l.fail(s.line, "when gives a %s: want true or false", e.output)
	}
	return e
}

// A template is text with expressions between "{{" and "}}". It has one more literal than expressions.
type template struct {
	literals    []string
	expressions []expression
}

func (l *loader) template(s scalar) (t template) {
	for rest := s.text; l.overLimit == nil; {
		literal, after, opened := strings.Cut(rest, "{{")
		t.literals = append(t.literals, literal)
		if !opened {
			return t
		}
		source, after, closed := strings.Cut(after, "}}")
		if !closed {
			l.fail(s.line, `"{{" has no "}}"`)
			return t
		}
		t.expressions, rest = append(t.expressions, l.expression(scalar{strings.TrimSpace(source), s.line})), after
	}
	return t
}

// An evaluator runs the expressions of one playbook, within its budget, and keeps the first failure.
type evaluator struct {
	variables map[string]any
	subject   triage.Ref
	spent     uint64
	failure   error
}

func (ev *evaluator) exhausted() bool { return ev.spent > playbookCost }

func (ev *evaluator) fail(e expression, err error) {
	if strings.HasPrefix(err.Error(), "no such key") {
		err = fmt.Errorf("%w; for a field that may be left out, write has(a.b) or a.?b.orValue(default)", err)
	}
	if ev.failure == nil {
		ev.failure = fmt.Errorf("%s, on %s: %w", e.where, ev.subject, err)
	}
}

// value returns nil after a failure.
func (ev *evaluator) value(e expression) ref.Val {
	if ev.exhausted() {
		ev.fail(e, errors.New("the playbook is over its cost limit"))
		return nil
	}
	value, details, err := e.program.Eval(ev.variables)
	if cost := details.ActualCost(); cost != nil {
		ev.spent += *cost
	}
	if err != nil {
		ev.fail(e, err)
		return nil
	}
	return value
}

func (ev *evaluator) holds(e expression) bool {
	value := ev.value(e)
	if value != nil && value.Type() != types.BoolType {
		ev.fail(e, fmt.Errorf("when gives a %s: want true or false", value.Type().TypeName()))
	}
	return value == types.True
}

func (ev *evaluator) text(e expression) string {
	value := ev.value(e)
	if value == nil {
		return "?"
	}
	if text, ok := value.ConvertToType(types.StringType).(types.String); ok {
		return string(text)
	}
	return types.Format(value)
}

func (ev *evaluator) fill(t template) string {
	return ev.fillWith(t, func(value string) string { return value })
}

// fillCommand takes only plain words from a cluster. Quoting would not do: the template may have quotes of its own.
func (ev *evaluator) fillCommand(t template) string {
	return ev.fillWith(t, func(value string) string {
		if triage.Command(value) != value || strings.HasPrefix(value, "-") {
			return "NOT_A_PLAIN_WORD"
		}
		return value
	})
}

func (ev *evaluator) fillWith(t template, admit func(string) string) string {
	text := t.literals[0]
	for i, e := range t.expressions {
		text += admit(ev.text(e)) + t.literals[i+1]
	}
	return text
}
