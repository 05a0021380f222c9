// Package controllers tests fixes under OpenShift's real static-pod controllers, from library-go, on the lab's API
// server. The kubelet and the operator's own target config controller are stand-ins, and no etcd member runs.
//
// It is a module of its own, so that library-go and its replace directives stay out of the product's go.mod.
package controllers
