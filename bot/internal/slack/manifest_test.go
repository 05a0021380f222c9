package slack

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	slackgo "github.com/slack-go/slack"
	"gopkg.in/yaml.v3"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
	labslack "github.com/upgradebot/upgradebot/lab/slack"
)

const manifestPath = "../../../deploy/slack-app-manifest.yaml"

// methodOf is the Web API method behind each slack-go function that this package may use.
var methodOf = map[string]string{
	"AuthTestContext":                "auth.test",
	"StartSocketModeContext":         "apps.connections.open",
	"PostMessageWithResponseContext": "chat.postMessage",
	"PostEphemeralContext":           "chat.postEphemeral",
	"UpdateMessageContext":           "chat.update",
	"DeleteMessageContext":           "chat.delete",
	"GetPermalinkContext":            "chat.getPermalink",
	"GetConversationHistoryContext":  "conversations.history",
	"GetConversationRepliesContext":  "conversations.replies",
	"GetConversationInfoContext":     "conversations.info",
	"GetUserInfoContext":             "users.info",
	"GetUserGroupMembersContext":     "usergroups.users.list",
	"GetUploadURLExternalContext":    "files.getUploadURLExternal",
	"UploadToURL":                    "files.getUploadURLExternal",
	"CompleteUploadExternalContext":  "files.completeUploadExternal",
	"PublishViewContext":             "views.publish",
	"OpenViewContext":                "views.open",
	"UpdateViewContext":              "views.update",
}

// clientFunctionsUsed reads this package's source, so that a call on a path that no test takes
// is seen too.
func clientFunctionsUsed(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.go")
	must(t, err)
	var used []string
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		must(t, err)
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok && types.ExprString(selector.X) != "chat" {
				if _, ok := reflect.TypeFor[*slackgo.Client]().MethodByName(selector.Sel.Name); ok {
					used = append(used, selector.Sel.Name)
				}
			}
		}
	}
	return used
}

func TestTheManifestHasExactlyTheScopesThatTheCodeUses(t *testing.T) {
	used := []string{"commands"}
	for _, function := range clientFunctionsUsed(t) {
		method, known := methodOf[function]
		if !known {
			t.Errorf("the code calls %s: add its method to methodOf and to the local Slack, and its scope to the manifest", function)
		}
		used = append(used, labslack.ScopesFor(method)...)
	}
	var manifest struct {
		OAuth struct {
			Scopes struct{ Bot []string }
		} `yaml:"oauth_config"`
	}
	data, err := os.ReadFile(manifestPath)
	must(t, err)
	must(t, yaml.Unmarshal(data, &manifest))
	var checkedByDoctor []string
	for _, scope := range chat.Scopes {
		checkedByDoctor = append(checkedByDoctor, scope.Name)
	}

	set := func(scopes []string) []string { return slices.Compact(slices.Sorted(slices.Values(scopes))) }
	for name, scopes := range map[string][]string{"the manifest": manifest.OAuth.Scopes.Bot, "chat.Scopes": checkedByDoctor} {
		if !slices.Equal(set(scopes), set(used)) {
			t.Errorf("%s has %v, but the code needs %v", name, set(scopes), set(used))
		}
	}
}
