# Generated from the playbooks by `make generate`. DO NOT EDIT.
# Takes the one rule that rejects the operator's typed status writes out of its CRD, waits at most a
# minute for the operator to drop its zeros, and puts the rule back. An annotation marks the CRD
# meanwhile, so that the rule is put back after a crash too. The zero returns with the next revision
# while the fault beneath remains.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-lift-status-rule}
rules:
  - apiGroups: ["config.openshift.io"]
    resources: ["clusterversions"]
    resourceNames: ["version"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["etcds"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubeapiservers"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubecontrollermanagers"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["kubeschedulers"]
    resourceNames: ["cluster"]
    verbs: ["get"]
  - apiGroups: ["apiextensions.k8s.io"]
    resources: ["customresourcedefinitions"]
    resourceNames: ["etcds.operator.openshift.io", "kubeapiservers.operator.openshift.io", "kubecontrollermanagers.operator.openshift.io", "kubeschedulers.operator.openshift.io"]
    verbs: ["get", "patch"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: upgradebot-fix-lift-status-rule}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-lift-status-rule}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-fix-lift-status-rule-in-default}
rules:
  - apiGroups: [""]
    resources: ["events"]
    verbs: ["create"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-fix-lift-status-rule, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-fix-lift-status-rule-in-default}
subjects: [{kind: ServiceAccount, name: upgradebot-fixer, namespace: upgradebot}]
