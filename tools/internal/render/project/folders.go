package project

// K8sDir returns the absolute folder of the package of built-in kinds, which KCL imports as k8s.
func (p *Project) K8sDir() string { return p.path(k8sDir) }

// PackageDirs returns the absolute folders in which the project may have types for kinds.
func (p *Project) PackageDirs() []string {
	dirs := []string{p.K8sDir()}
	for _, s := range p.Config.Schemas {
		dirs = append(dirs, p.path(s.Folder()))
	}
	for _, c := range p.Config.Charts {
		dirs = append(dirs, p.path(c.Folder()+"/"+crdsDir))
	}
	return dirs
}
