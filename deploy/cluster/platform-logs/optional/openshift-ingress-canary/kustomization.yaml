# Generated from the playbooks by `make generate`. DO NOT EDIT.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: openshift-ingress-canary
resources: [../../binding]
