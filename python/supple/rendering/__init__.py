"""Where MuJoCo keeps its renderers. Supple has the classic one."""
