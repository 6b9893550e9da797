"""Models that compare a patient with training patients: RBF network, GRNN and SVM."""
