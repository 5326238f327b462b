"""Nomi che una versione passata offriva. Gli script non li usano: puoi non leggerli."""
