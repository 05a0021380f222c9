package mco

var Stage = stage
