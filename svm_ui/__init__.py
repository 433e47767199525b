"""What the pages share: the scene, the controls, the figures, the stage and the texts."""
