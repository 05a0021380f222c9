package remedy

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/upgradebot/upgradebot/triage"
)

// An object is kept raw, because typed clients drop explicit zeros and unknown fields. Nil is one that does not exist.
type object map[string]any

func decode(result rest.Result) (object, error) {
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ := result.Raw()
	var fields map[string]any
	err := json.Unmarshal(body, &fields)
	return fields, err
}

func encode(data any) []byte { return []byte(triage.ValueOf(data)) }

func (o object) text(fields ...string) string {
	text, _, _ := unstructured.NestedString(o, fields...)
	return text
}

func (o object) version() string { return o.text("metadata", "resourceVersion") }

func (o object) is(target triage.Target) bool {
	return o != nil && o.text("metadata", "uid") == target.UID
}

// shows reports whether the object is as the step would leave it.
func (o object) shows(step triage.Step) bool {
	if !o.is(step.Target) {
		return step.Verb != triage.Patch
	}
	return o.holdsAll(step.Done)
}

func (o object) value(path triage.Path) triage.Value {
	var node any = map[string]any(o)
	for _, element := range path {
		node = child(node, element)
	}
	return triage.ValueOf(node)
}

func (o object) holds(check triage.Check) bool {
	return slices.Contains(check.Is, o.value(check.Path)) != check.Not
}

func (o object) holdsAny(checks []triage.Check) bool { return slices.ContainsFunc(checks, o.holds) }

func (o object) holdsAll(checks []triage.Check) bool {
	return !slices.ContainsFunc(checks, func(check triage.Check) bool { return !o.holds(check) })
}

func child(node any, element string) any {
	list, _ := node.([]any)
	if i := indexOf(list, element); i >= 0 {
		return list[i]
	}
	fields, _ := node.(map[string]any)
	return fields[element]
}

func indexOf(list []any, element string) int {
	key, value, isEntry := triage.ParseEntry(element)
	return slices.IndexFunc(list, func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return isEntry && fields[key] == value
	})
}

// edited returns a copy with the edits made.
func (o object) edited(edits []triage.Edit) object {
	edited := map[string]any{}
	maps.Copy(edited, runtime.DeepCopyJSON(o))
	for _, edit := range edits {
		if edit.IfAbsent && o.value(edit.Path) != triage.Null {
			continue
		}
		var to any
		_ = json.Unmarshal([]byte(edit.To), &to) // a Value is JSON
		assign(edited, edit.Path, to)
	}
	return edited
}

// mergePatch makes the edits, for this version of the object only. A merge patch replaces a list whole, so a list
// that is edited goes with all its other entries as they were read.
func (o object) mergePatch(edits []triage.Edit) map[string]any {
	edited := o.edited(edits)
	patch := map[string]any{"metadata": map[string]any{"uid": o.text("metadata", "uid"), "resourceVersion": o.version()}}
	for _, edit := range edits {
		outer := edit.Path
		if i := slices.IndexFunc(outer, isEntry); i >= 0 {
			outer = outer[:i]
		}
		value, _, _ := unstructured.NestedFieldNoCopy(edited, outer...)
		assign(patch, outer, value)
	}
	return patch
}

func isEntry(element string) bool {
	_, _, ok := triage.ParseEntry(element)
	return ok
}

// assign returns node with the value at path, making what is missing on the way. Nil removes a list entry.
func assign(node any, path triage.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	updated := assign(child(node, path[0]), path[1:], value)
	if !isEntry(path[0]) {
		fields, ok := node.(map[string]any)
		if !ok {
			fields = map[string]any{}
		}
		fields[path[0]] = updated
		return fields
	}
	list, _ := node.([]any)
	switch i := indexOf(list, path[0]); {
	case i >= 0 && updated == nil:
		return slices.Delete(list, i, i+1)
	case i >= 0:
		list[i] = updated
	case updated != nil:
		return append(list, updated)
	}
	return list
}

// A sight holds the objects that some checks are about. The zero Target is the step's own.
type sight map[triage.Target]object

func (c *Cluster) look(ctx context.Context, target object, checks []triage.Check) (sight, error) {
	objects := sight{{}: target}
	for _, check := range checks {
		if check.In == nil {
			continue
		}
		if _, seen := objects[*check.In]; !seen {
			other, err := c.get(ctx, *check.In)
			if err != nil {
				return nil, err
			}
			objects[*check.In] = other
		}
	}
	return objects, nil
}

func (s sight) of(check triage.Check) object {
	if check.In == nil {
		return s[triage.Target{}]
	}
	return s[*check.In]
}

func (s sight) holds(check triage.Check) bool { return s.of(check).holds(check) }
