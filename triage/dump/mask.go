package dump

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upgradebot/upgradebot/internal/versions"
	"github.com/upgradebot/upgradebot/triage"
)

const masked = "***"

// credentialFile matches the keys whose value is a whole file with credentials in it.
var credentialFile = regexp.MustCompile(`(?i)(userdata(base64)?|kubeconfig)$`)

// holdsCredential reports a key or flag whose value is a credential, and not one that names it, like secretName.
// It asks Mask, so that there is one list of such keys.
func holdsCredential(key string) bool {
	return strings.HasSuffix(triage.Mask(key+`: "x"`), `"`+masked+`"`) || credentialFile.MatchString(key)
}

// maskObject hides the credentials in an object of any kind, and keeps its shape.
func maskObject(r triage.Resource, data json.RawMessage) json.RawMessage {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&object) != nil {
		return json.RawMessage(`"malformed"`)
	}
	if spec, ok := object["spec"].(map[string]any); ok && r.Kind == triage.MachineConfigs.Kind {
		// Its files hold the pull secret and the nodes' keys.
		spec["config"] = maskIgnition("", spec["config"])
	}
	maskSettings(r, object)
	// The signatures of releases are public, and nothing can be known of other binary data.
	if _, signatures := (&unstructured.Unstructured{Object: object}).GetLabels()[versions.SignaturesLabel]; !signatures {
		delete(object, "binaryData")
	}
	data, err := json.Marshal(maskValue("", object))
	if err != nil {
		return json.RawMessage(`"malformed"`)
	}
	return data
}

// maskIgnition hides every string but those that say what is configured.
func maskIgnition(key string, value any) any {
	if _, isText := value.(string); isText && key != "version" && key != "path" && key != "name" {
		return masked
	}
	return eachChild(key, value, maskIgnition)
}

func maskValue(key string, value any) any {
	switch v := value.(type) {
	case string:
		// The last applied configuration is a second copy of the object, as text.
		if v != "" && (holdsCredential(key) || key == corev1.LastAppliedConfigAnnotation) {
			return masked
		}
		return triage.Mask(v)
	case map[string]any:
		if _, set := v["value"]; set && (key == "env" || key == "httpHeaders") {
			v["value"] = masked
		}
	case []any:
		for i := 1; i < len(v); i++ {
			if flag, _ := v[i-1].(string); strings.HasPrefix(flag, "-") && holdsCredential(flag) {
				v[i] = masked
			}
		}
	}
	return eachChild(key, value, maskValue)
}

// eachChild replaces the children of a JSON value. Those of a list go by the list's key.
func eachChild(key string, value any, replace func(key string, child any) any) any {
	switch v := value.(type) {
	case map[string]any:
		for name, child := range v {
			v[name] = replace(name, child)
		}
	case []any:
		for i, child := range v {
			v[i] = replace(key, child)
		}
	}
	return value
}
