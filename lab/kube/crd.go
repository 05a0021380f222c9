package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"

	configv1 "github.com/openshift/api/config/v1"
	"sigs.k8s.io/yaml"
)

// realCRDs are read from the github.com/openshift/api module.
var realCRDs = map[string][]string{
	"config/v1": {
		"clusterversions", "clusteroperators", "infrastructures", "proxies", "featuregates",
		"images", "imagedigestmirrorsets", "imagetagmirrorsets",
	},
	"operator/v1":             {"etcds", "kubeapiservers", "kubecontrollermanagers", "kubeschedulers", "cloudcredentials", "ingresscontrollers"},
	"operator/v1alpha1":       {"imagecontentsourcepolicies"},
	"machineconfiguration/v1": {"machineconfigpools", "machineconfigs", "controllerconfigs", "kubeletconfigs", "containerruntimeconfigs"},
	"apiserver/v1":            {"apirequestcounts"},
	"security/v1":             {"securitycontextconstraints"},
}

// A schemaless CRD stands in for a kind whose real one is in no module of ours.
type schemaless struct{ group, version, kind, plural, scope string }

var schemalessCRDs = []schemaless{
	{"operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "clusterserviceversions", "Namespaced"},
	{"kubevirt.io", "v1", "VirtualMachineInstance", "virtualmachineinstances", "Namespaced"},
}

var previewMachineConfigNode = schemaless{"machineconfiguration.openshift.io", "v1alpha1", "MachineConfigNode", "machineconfignodes", "Cluster"}

func (c schemaless) manifest() []byte {
	return fmt.Appendf(nil, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]s.%[1]s}
spec:
  group: %[1]s
  names: {kind: %[3]s, plural: %[4]s}
  scope: %[5]s
  versions:
    - name: %[2]s
      served: true
      storage: true
      subresources: {status: {}}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`, c.group, c.version, c.kind, c.plural, c.scope)
}

func (s *Server) installCRDs(ctx context.Context) error {
	manifests, err := s.crdManifests(ctx)
	if err != nil {
		return err
	}
	var lists []string
	for _, manifest := range manifests {
		list, err := s.createCRD(ctx, manifest)
		if err != nil {
			return err
		}
		lists = append(lists, list)
	}
	for _, list := range lists {
		if err := s.awaitServed(ctx, list); err != nil {
			return err
		}
	}
	return nil
}

// awaitServed also starts the kind's cache, which answers 429 until its first list.
func (s *Server) awaitServed(ctx context.Context, list string) error {
	if err := eventually(ctx, func() error { return s.raw.Get().AbsPath(list).MaxRetries(0).Do(ctx).Error() }); err != nil {
		return fmt.Errorf("%s is not served: %w", list, err)
	}
	return nil
}

// createCRD returns the path at which the new kind is listed.
func (s *Server) createCRD(ctx context.Context, manifest []byte) (string, error) {
	body, err := yaml.YAMLToJSON(manifest)
	if err != nil {
		return "", err
	}
	var crd struct {
		Spec struct {
			Group    string
			Names    struct{ Plural string }
			Versions []struct{ Name string }
		}
	}
	if err := send(ctx, s.raw.Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions"), json.RawMessage(body), &crd); err != nil {
		return "", err
	}
	return fmt.Sprintf("/apis/%s/%s/%s", crd.Spec.Group, crd.Spec.Versions[0].Name, crd.Spec.Names.Plural), nil
}

func (s *Server) crdManifests(ctx context.Context) ([][]byte, error) {
	module, err := apiModule(ctx)
	if err != nil {
		return nil, err
	}
	var manifests [][]byte
	for folder, plurals := range realCRDs {
		for _, plural := range plurals {
			manifest, err := readCRD(filepath.Join(module, folder), plural)
			if err != nil {
				return nil, err
			}
			manifests = append(manifests, manifest)
		}
	}
	for _, crd := range schemalessCRDs {
		manifests = append(manifests, crd.manifest())
	}
	switch s.machineConfigNode {
	case "v1":
		manifest, err := readCRD(filepath.Join(module, "machineconfiguration/v1"), "machineconfignodes")
		return append(manifests, manifest), err
	case "v1alpha1":
		return append(manifests, previewMachineConfigNode.manifest()), nil
	}
	return manifests, nil
}

func readCRD(folder, plural string) ([]byte, error) {
	if files := crdFiles(folder, plural); len(files) > 0 {
		return os.ReadFile(files[0])
	}
	return nil, fmt.Errorf("no CRD for %s under %s; run `go mod download`", plural, folder)
}

// crdFiles finds the variants that a self-managed cluster with the default
// feature set has. The folder may be a pattern.
func crdFiles(folder, plural string) (files []string) {
	for _, variant := range []string{"", "-Default", "-SelfManagedHA-Default", "-SelfManagedHA"} {
		for _, prefix := range []string{"*_", ""} {
			matches, _ := filepath.Glob(filepath.Join(folder, "zz_generated.crd-manifests", prefix+plural+variant+".crd.yaml")) // a bad pattern matches nothing
			files = append(files, matches...)
		}
	}
	return files
}

// apiModule returns the folder of the very module that this binary was built
// from, whatever the working directory is.
func apiModule(ctx context.Context) (string, error) {
	inModule := runtime.FuncForPC(reflect.ValueOf(configv1.Resource).Pointer())
	file, _ := inModule.FileLine(inModule.Entry())
	module := filepath.Join(file, "../../..")
	if filepath.IsAbs(module) {
		return module, nil
	}
	cache, err := exec.CommandContext(ctx, "go", "env", "GOMODCACHE").Output() // built with -trimpath
	if err != nil {
		return "", fmt.Errorf("find the module cache: %w", err)
	}
	return filepath.Join(strings.TrimSpace(string(cache)), module), nil
}
