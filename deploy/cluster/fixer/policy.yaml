# Generated from the playbooks by `make generate`. DO NOT EDIT.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: upgradebot-delete-configmaps}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: ["configmaps"], operations: [DELETE]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:upgradebot:")
  validations:
    - message: "upgradebot may delete only a leader lock: an empty ConfigMap that one Pod owns"
      expression: >-
        !has(oldObject.data) && !has(oldObject.binaryData) && has(oldObject.metadata.ownerReferences) && oldObject.metadata.ownerReferences.map(o, o.kind) == ["Pod"]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: upgradebot-delete-configmaps}
spec: {policyName: upgradebot-delete-configmaps, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: upgradebot-update-certificatesigningrequests-approval}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: ["certificates.k8s.io"], apiVersions: ["*"], resources: ["certificatesigningrequests/approval"], operations: [UPDATE]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:upgradebot:")
  validations:
    - message: "upgradebot may change only status.conditions"
      expression: >-
        [dyn(object)].all(now, [dyn(oldObject)].all(was,
        now.all(k, k in ["status", "metadata"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["status", "metadata"] || k in now)))
    - message: "upgradebot may change only status.conditions"
      expression: >-
        [dyn(object).?metadata.orValue({})].all(now, [dyn(oldObject).?metadata.orValue({})].all(was,
        now.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in now)))
    - message: "upgradebot may change only status.conditions"
      expression: >-
        [dyn(object).?status.orValue({})].all(now, [dyn(oldObject).?status.orValue({})].all(was,
        now.all(k, k in ["conditions"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["conditions"] || k in now)))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: upgradebot-update-certificatesigningrequests-approval}
spec: {policyName: upgradebot-update-certificatesigningrequests-approval, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: upgradebot-update-clusterversions}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: ["config.openshift.io"], apiVersions: ["*"], resources: ["clusterversions"], operations: [UPDATE]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:upgradebot:")
  validations:
    - message: "upgradebot may change only spec.desiredUpdate"
      expression: >-
        [dyn(object)].all(now, [dyn(oldObject)].all(was,
        now.all(k, k in ["spec", "metadata"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["spec", "metadata"] || k in now)))
    - message: "upgradebot may change only spec.desiredUpdate"
      expression: >-
        [dyn(object).?metadata.orValue({})].all(now, [dyn(oldObject).?metadata.orValue({})].all(was,
        now.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in now)))
    - message: "upgradebot may change only spec.desiredUpdate"
      expression: >-
        [dyn(object).?spec.orValue({})].all(now, [dyn(oldObject).?spec.orValue({})].all(was,
        now.all(k, k in ["desiredUpdate"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["desiredUpdate"] || k in now)))
    - message: "upgradebot may cancel an update and undo that, but never force one"
      expression: >-
        !object.spec.?desiredUpdate.?force.orValue(false)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: upgradebot-update-clusterversions}
spec: {policyName: upgradebot-update-clusterversions, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: upgradebot-update-configmaps}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: ["configmaps"], operations: [UPDATE]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:upgradebot:")
  validations:
    - message: "upgradebot may change only data"
      expression: >-
        [dyn(object)].all(now, [dyn(oldObject)].all(was,
        now.all(k, k in ["data", "metadata"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["data", "metadata"] || k in now)))
    - message: "upgradebot may change only data"
      expression: >-
        [dyn(object).?metadata.orValue({})].all(now, [dyn(oldObject).?metadata.orValue({})].all(was,
        now.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in now)))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: upgradebot-update-configmaps}
spec: {policyName: upgradebot-update-configmaps, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: upgradebot-update-customresourcedefinitions}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: ["apiextensions.k8s.io"], apiVersions: ["*"], resources: ["customresourcedefinitions"], operations: [UPDATE]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:upgradebot:")
  validations:
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object)].all(now, [dyn(oldObject)].all(was,
        now.all(k, k in ["metadata", "spec"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["metadata", "spec"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).metadata].all(now, [dyn(oldObject).metadata].all(was,
        now.all(k, k in ["generation", "managedFields", "resourceVersion", "annotations"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["generation", "managedFields", "resourceVersion", "annotations"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).metadata.?annotations.orValue({})].all(now, [dyn(oldObject).metadata.?annotations.orValue({})].all(was,
        now.all(k, k in ["upgradebot.io/lifted-status-rule"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["upgradebot.io/lifted-status-rule"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec].all(now, [dyn(oldObject).spec].all(was,
        now.all(k, k in ["versions"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["versions"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        dyn(object).spec.versions.map(v, v.name) ==
        dyn(oldObject).spec.versions.map(v, v.name)
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        dyn(object).spec.versions.filter(v, v.name != "v1") ==
        dyn(oldObject).spec.versions.filter(v, v.name != "v1")
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0]].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0]].all(was,
        now.all(k, k in ["schema"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["schema"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema].all(was,
        now.all(k, k in ["openAPIV3Schema"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["openAPIV3Schema"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema].all(was,
        now.all(k, k in ["properties"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["properties"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties].all(was,
        now.all(k, k in ["status"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["status"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status].all(was,
        now.all(k, k in ["properties"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["properties"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties].all(was,
        now.all(k, k in ["nodeStatuses"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["nodeStatuses"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses].all(was,
        now.all(k, k in ["items"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["items"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses.items].all(now, [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses.items].all(was,
        now.all(k, k in ["x-kubernetes-validations"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["x-kubernetes-validations"] || k in now)))
    - message: "upgradebot may change only the rule that currentRevision cannot be unset, and its own annotation"
      expression: >-
        dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses.items[?"x-kubernetes-validations"].orValue([]).filter(r, r != {"fieldPath":".currentRevision","message":"cannot be unset once set","rule":"has(self.currentRevision) || !has(oldSelf.currentRevision)"}) ==
        dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses.items[?"x-kubernetes-validations"].orValue([]).filter(r, r != {"fieldPath":".currentRevision","message":"cannot be unset once set","rule":"has(self.currentRevision) || !has(oldSelf.currentRevision)"})
    - message: "upgradebot may leave the rule out only while its annotation says so, and may add it only once"
      expression: >-
        [dyn(object).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses.items[?"x-kubernetes-validations"].orValue([]).filter(r, r == {"fieldPath":".currentRevision","message":"cannot be unset once set","rule":"has(self.currentRevision) || !has(oldSelf.currentRevision)"}).size()].all(now,
        [dyn(oldObject).spec.versions.filter(v, v.name == "v1")[0].schema.openAPIV3Schema.properties.status.properties.nodeStatuses.items[?"x-kubernetes-validations"].orValue([]).filter(r, r == {"fieldPath":".currentRevision","message":"cannot be unset once set","rule":"has(self.currentRevision) || !has(oldSelf.currentRevision)"}).size()].all(was,
        now == 1 || now > 1 && now == was || now == 0 && "upgradebot.io/lifted-status-rule" in dyn(object).metadata.?annotations.orValue({})))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: upgradebot-update-customresourcedefinitions}
spec: {policyName: upgradebot-update-customresourcedefinitions, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: upgradebot-update-machineconfigpools}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: ["machineconfiguration.openshift.io"], apiVersions: ["*"], resources: ["machineconfigpools"], operations: [UPDATE]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:upgradebot:")
  validations:
    - message: "upgradebot may change only spec.paused"
      expression: >-
        [dyn(object)].all(now, [dyn(oldObject)].all(was,
        now.all(k, k in ["spec", "metadata"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["spec", "metadata"] || k in now)))
    - message: "upgradebot may change only spec.paused"
      expression: >-
        [dyn(object).?metadata.orValue({})].all(now, [dyn(oldObject).?metadata.orValue({})].all(was,
        now.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in now)))
    - message: "upgradebot may change only spec.paused"
      expression: >-
        [dyn(object).?spec.orValue({})].all(now, [dyn(oldObject).?spec.orValue({})].all(was,
        now.all(k, k in ["paused"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["paused"] || k in now)))
    - message: "upgradebot may pause a pool that runs etcd only to undo its own resume"
      expression: >-
        !object.?spec.?paused.orValue(false) || oldObject.?spec.?paused.orValue(false) ||
        !(oldObject.metadata.name in ["master", "arbiter"] ||
        "operator.machineconfiguration.openshift.io/required-for-upgrade" in oldObject.metadata.?labels.orValue({})) ||
        dyn(oldObject.metadata).?managedFields.orValue([]).exists(entry, entry.?manager.orValue("") == "upgradebot")
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: upgradebot-update-machineconfigpools}
spec: {policyName: upgradebot-update-machineconfigpools, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: upgradebot-update-nodes}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: ["nodes"], operations: [UPDATE]}
  matchConditions:
    - name: is-upgradebot
      expression: request.userInfo.username.startsWith("system:serviceaccount:upgradebot:")
  validations:
    - message: "upgradebot may change only spec.unschedulable"
      expression: >-
        [dyn(object)].all(now, [dyn(oldObject)].all(was,
        now.all(k, k in ["spec", "metadata"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["spec", "metadata"] || k in now)))
    - message: "upgradebot may change only spec.unschedulable"
      expression: >-
        [dyn(object).?metadata.orValue({})].all(now, [dyn(oldObject).?metadata.orValue({})].all(was,
        now.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["generation", "managedFields", "resourceVersion"] || k in now)))
    - message: "upgradebot may change only spec.unschedulable"
      expression: >-
        [dyn(object).?spec.orValue({})].all(now, [dyn(oldObject).?spec.orValue({})].all(was,
        now.all(k, k in ["unschedulable"] || k in was && now[k] == was[k]) &&
        was.all(k, k in ["unschedulable"] || k in now)))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: upgradebot-update-nodes}
spec: {policyName: upgradebot-update-nodes, validationActions: [Deny]}
