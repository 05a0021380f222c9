package kube

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

// installMissingCRDs serves each kind that a scenario has and the server does not, from then on.
// Few tests need these, and installing them all would slow every start.
func (s *Server) installMissingCRDs(ctx context.Context, objects []*scenario.Object) error {
	// An option decides whether MachineConfigNodes are served.
	done := map[triage.Resource]bool{triage.MachineConfigNodes.Resource: true}
	for _, o := range objects {
		r := o.Resource
		if done[r] || r.Group == "" {
			continue
		}
		done[r] = true
		list := path.Join("/apis", r.Group, r.Version, r.Plural)
		if err := s.raw.Get().AbsPath(list).Param("limit", "1").Do(ctx).Error(); !apierrors.IsNotFound(err) {
			continue
		}
		manifest, err := crdOf(ctx, r)
		if err == nil {
			_, err = s.createCRD(ctx, manifest)
		}
		if err == nil {
			err = s.awaitServed(ctx, list)
		}
		if err != nil {
			return fmt.Errorf("install the CRD of %s.%s: %w", r.Plural, r.Group, err)
		}
		s.baseline["/registry/apiextensions.k8s.io/customresourcedefinitions/"+r.Plural+"."+r.Group] = true
		s.baseline["/registry/apiregistration.k8s.io/apiservices/"+r.Version+"."+r.Group] = true
	}
	return nil
}

// crdOf returns a kind's real CRD if the github.com/openshift/api module has it, and else a schemaless one.
func crdOf(ctx context.Context, r triage.Resource) ([]byte, error) {
	module, err := apiModule(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range crdFiles(filepath.Join(module, "*", r.Version), r.Plural) {
		manifest, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		var crd struct{ Spec struct{ Group string } }
		if err := yaml.Unmarshal(manifest, &crd); err != nil || crd.Spec.Group == r.Group {
			return manifest, err
		}
	}
	scope := "Cluster"
	if r.Namespaced {
		scope = "Namespaced"
	}
	return schemaless{r.Group, r.Version, r.Kind, r.Plural, scope}.manifest(), nil
}
