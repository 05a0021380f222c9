// Package drains compares the drain rehearsal with real drains of random clusters.
//
// The API server, the scheduler, the controllers and "oc adm drain" are real. The kubelets and the machine-config
// operator are stand-ins.
package drains
