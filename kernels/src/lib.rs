//! Vector lanes and the numerical routines that compiled models call.
