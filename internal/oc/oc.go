// Package oc makes each printed command that writes name its cluster, so that it cannot be pasted into another.
//
// Use it only on what is about to be shown. A fix's fingerprint covers its commands, so what is stored keeps them as they are.
package oc

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/upgradebot/upgradebot/triage"
)

// Flags are the words that choose a cluster, such as --context prod-east.
type Flags []string

// Context returns the flags for the kubeconfig context with this name.
func Context(name string) Flags { return Flags{"--context", name} }

// Placeholder stands for a context that is not known, as in a capture. A command fails until somebody replaces it.
const Placeholder = "CONTEXT_OF_THIS_CLUSTER"

// OrPlaceholder returns the flags or, if there are none, those for the [Placeholder].
func (f Flags) OrPlaceholder() Flags {
	if len(f) == 0 {
		return Context(Placeholder)
	}
	return f
}

// AddTo adds the flags to each call of oc, kubectl and upgradebot in a shell line, if any of those calls may write.
// A call that names a cluster already is left alone.
func (f Flags) AddTo(line string) string {
	if len(f) == 0 {
		return line
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		// A site's playbook may print what no shell reads, such as <name>. The cluster is still named.
		return "# With " + triage.Command(f...) + ":\n" + line
	}
	calls := clientCalls(script)
	if !slices.ContainsFunc(calls, call.mayWrite) {
		return line
	}
	slices.SortFunc(calls, func(a, b call) int { return b.end - a.end })
	for _, c := range calls {
		if !c.namesCluster() {
			line = line[:c.end] + " " + triage.Command(f...) + line[c.end:]
		}
	}
	return line
}

// A call is one run of a client, up to the "--" after which the words are another program's.
type call struct {
	args []string // "" for a word that is quoted or computed
	end  int      // the offset in the line of the end of its last word
}

var (
	clients = []string{"oc", "kubectl", "upgradebot"}
	// wrappers run a command that is among their arguments.
	wrappers = []string{"xargs", "sudo", "env", "timeout", "watch"}
)

func clientCalls(script *syntax.File) (calls []call) {
	syntax.Walk(script, func(node syntax.Node) bool {
		if command, ok := node.(*syntax.CallExpr); ok {
			if c, isClient := clientCall(command); isClient {
				calls = append(calls, c)
			}
		}
		return true
	})
	return calls
}

func clientCall(command *syntax.CallExpr) (call, bool) {
	var words []string
	for _, word := range command.Args {
		words = append(words, word.Lit())
	}
	client := slices.IndexFunc(words, func(word string) bool { return slices.Contains(clients, word) })
	if client < 0 || client > 0 && !slices.Contains(wrappers, words[0]) {
		return call{}, false
	}
	args := words[client+1:]
	if dashes := slices.Index(args, "--"); dashes >= 0 {
		args = args[:dashes]
	}
	return call{args, int(command.Args[client+len(args)].End().Offset())}, true
}

// reads are the subcommands known to change nothing. Any other may write.
var reads = []string{"get", "describe", "logs", "explain", "whoami", "adm inspect", "adm node-logs", "adm release info", "adm top", "triage", "check", "capture"}

func (c call) mayWrite() bool {
	text := strings.Join(c.args, " ")
	return text != "adm upgrade" && !slices.ContainsFunc(reads, func(read string) bool { return strings.HasPrefix(text+" ", read+" ") })
}

func (c call) namesCluster() bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return flag == "--context" || flag == "--kubeconfig"
	})
}
