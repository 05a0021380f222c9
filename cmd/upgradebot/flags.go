package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/upgradebot/upgradebot/internal/oc"
)

// kubeFlags choose the cluster as kubectl does: --kubeconfig, KUBECONFIG, --context, then in-cluster.
type kubeFlags struct {
	kubeconfig string
	context    string
}

func (f *kubeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default: as kubectl)")
	cmd.Flags().StringVar(&f.context, "context", "", "kubeconfig context `name` (default: the current one)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("context", f.completeContexts))
}

// given returns the flags as the user would type them again.
func (f *kubeFlags) given() (words []string) {
	if f.kubeconfig != "" {
		words = append(words, "--kubeconfig", f.kubeconfig)
	}
	if f.context != "" {
		words = append(words, "--context", f.context)
	}
	return words
}

// clusterFlags choose the same cluster in any shell, whatever its KUBECONFIG and its current context are by then.
// In a pod there is no kubeconfig, and so there are none.
func (f *kubeFlags) clusterFlags() oc.Flags {
	_, name, err := f.load()
	if err != nil || name == "" {
		return nil
	}
	flags := oc.Flags(f.given())
	if f.context == "" {
		flags = append(flags, oc.Context(name)...)
	}
	// The installer calls every cluster's context "admin", so only the file tells them apart.
	if files := filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)); f.kubeconfig == "" && len(files) == 1 {
		flags = append(flags, "--kubeconfig", files[0])
	}
	return flags
}

func (f *kubeFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
}

// load returns how to reach the cluster, and the name of its context.
func (f *kubeFlags) load() (config *rest.Config, name string, err error) {
	loader := f.loader()
	config, err = loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New(`no cluster to read: log in with "oc login", or set KUBECONFIG or --kubeconfig`)
	}
	if err != nil {
		return nil, "", fmt.Errorf("kubeconfig: %w", err)
	}
	if f.context != "" {
		return config, f.context, nil
	}
	raw, err := loader.RawConfig()
	return config, raw.CurrentContext, err
}

func (f *kubeFlags) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	raw, err := f.loader().RawConfig()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return slices.Sorted(maps.Keys(raw.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

// nowFlag is --now, which overrides the clock.
type nowFlag struct{ at time.Time }

func (f *nowFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "now", "judge ages as of this RFC 3339 time (default: the clock, or a capture's own time)")
}

// or returns the time given with --now, and otherwise fallback.
func (f *nowFlag) or(fallback time.Time) time.Time {
	if f.at.IsZero() {
		return fallback
	}
	return f.at
}

func (f *nowFlag) Set(value string) error {
	at, err := time.Parse(time.RFC3339, value)
	if err != nil {
		return errors.New("want a time like 2024-02-07T16:31:20Z")
	}
	f.at = at.UTC()
	return nil
}

func (f *nowFlag) String() string {
	if f.at.IsZero() {
		return ""
	}
	return f.at.Format(time.RFC3339)
}

func (*nowFlag) Type() string { return "time" }

// outputFlag is -o, one of the formats that a command offers.
type outputFlag struct {
	format  string
	formats []string
}

// register makes the first of formats the default.
func (f *outputFlag) register(cmd *cobra.Command, formats ...string) {
	f.format, f.formats = formats[0], formats
	cmd.Flags().VarP(f, "output", "o", "one of "+strings.Join(formats, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *outputFlag) Set(value string) error {
	value = strings.ToLower(value)
	if !slices.Contains(f.formats, value) {
		return fmt.Errorf("want one of %s", strings.Join(f.formats, ", "))
	}
	f.format = value
	return nil
}

func (f *outputFlag) String() string { return f.format }

func (*outputFlag) Type() string { return "format" }
