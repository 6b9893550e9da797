"""Tables 1 to 5 of "Prediction of Severity of COVID-19-Infected Patients Using Machine Learning
Techniques", as printed, misprints included. They are shown for comparison and never computed with.
"""

MEASURES = ("accuracy", "sensitivity", "specificity", "precision", "f_score", "g_mean")

# Catalogue model → its table's title, the setting that tells the rows apart, and the rows by it.
Rows = dict[str | float, tuple[str, tuple[float, ...]]]
TABLES: dict[str, tuple[str, str, Rows]] = {
    "mlp": (
        "1 MLP",
        "trainer",
        {
            "scg": ("SCG (“trainlcg”)", (0.8499, 0.6220, 0.9643, 0.8889, 0.7285, 0.7740)),
            "lm": ("LM (“trainslm”)", (0.8750, 0.7341, 0.9296, 0.8090, 0.7691, 0.8257)),
            "br": ("Bayesian (trainbr)", (0.9083, 0.7976, 0.9781, 0.9330, 0.8476, 0.8791)),
        },
    ),
    "rbf": (
        "2 RBF",
        "spread",
        {
            1.0: ("RBF, spread 1", (0.7666, 0.4047, 0.9565, 0.6667, 0.4000, 0.5228)),
            0.5: ("RBF, spread 0.5", (0.7667, 0.4761, 0.8592, 0.6061, 0.5210, 0.6177)),
            10.0: ("RBF, spread 10", (0.8166, 0.8333, 0.8157, 0.6227, 0.7117, 0.8225)),
        },
    ),
    "grnn": (
        "3 GRNN",
        "spread",
        {
            1.0: ("GRNN, spread 1", (0.8167, 0.5476, 0.8809, 0.9444, 0.4881, 0.5630)),
            0.5: ("GRNN, spread 0.5", (0.8333, 0.4682, 0.9782, 0.9166, 0.5664, 0.6489)),
            5.0: ("GRNN, spread 5", (0.7833, 0.4047, 0.8809, 0.9722, 0.3068, 0.4247)),
        },
    ),
    "svm": (
        "4 SVM",
        "kernel",
        {
            "linear": ("SVM, linear", (0.8400, 0.5607, 0.9375, 0.7714, 0.6321, 0.7177)),
            "polynomial": ("SVM, polynomial", (0.8667, 0.6964, 0.9275, 0.8047, 0.6945, 0.7841)),
            "rbf": ("SVM, RBF", (0.8000, 0.4017, 0.9328, 0.6750, 0.5035, 0.6120)),
        },
    ),
    "ensemble": (
        "5 Ensembles",
        "method",
        {
            "lpboost": ("LPBoost", (0.9033, 0.7857, 0.9456, 0.8303, 0.8012, 0.8607)),
            "gentleboost": ("GentleBoost", (0.9083, 0.6785, 0.9782, 0.9083, 0.7756, 0.8140)),
            "adaboost": ("AdaBoostM1", (0.9000, 0.6785, 0.9673, 0.8786, 0.7619, 0.8093)),
            "robustboost": ("RobustBoost", (0.8750, 0.6785, 0.9347, 0.7812, 0.7211, 0.7956)),
            "totalboost": ("TotalBoost", (0.8666, 0.6428, 0.9345, 0.7535, 0.6913, 0.7740)),
            "rusboost": ("RUSBoost", (0.8667, 0.7500, 0.9021, 0.6979, 0.7205, 0.8199)),
            "bag": ("Bag", (0.8666, 0.5238, 0.9710, 0.8500, 0.6464, 0.7118)),
        },
    ),
}
