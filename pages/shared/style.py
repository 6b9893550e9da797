"""The little styling that Streamlit's own layout cannot give.

Keep `:has` off the page's outer elements: there, it restyles the whole page for each chart drawn.
"""

STYLE = """<style>
.stMainBlockContainer { padding-left: 2rem; padding-right: 2rem; }
.stPageLink a, .stPageLink a * { height: auto; white-space: normal; }
.stPageLink p { line-height: 1.5; }
[data-testid=stLayoutWrapper]:has(> .st-key-scripts) { display: none; }
.st-key-close_external_file p { text-decoration: underline; }
[role=combobox] { text-overflow: ellipsis; }
/* A brief wait's bar has no words, and moves nothing. */
.stElementContainer:has(> .stProgress):not(:has(p)) { position: absolute; left: 0; }
/* Captions carry warnings, and Streamlit's are too faint to read on white. */
[data-testid=stCaptionContainer] { opacity: 0.75; }

/* Left to itself, the keyboard's place shows here only as the faint tint of a hover. */
a:focus-visible, :is(.stCheckbox, .stRadio) label:has(input:focus-visible) {
    outline: 2px solid #2B87C2 !important; outline-offset: 1px; border-radius: 0.5rem;
}

/* Save and Open stand at the right of the header, clear of Streamlit's menu and its status. */
[data-testid=stLayoutWrapper]:has(> .st-key-save_and_open) { position: absolute; }
.st-key-save_and_open {
    position: fixed; top: 0.875rem; right: 3.2rem; width: auto; z-index: 999991;
}
.st-key-save_and_open button { min-height: 2rem; padding: 0 0.9rem 0 0.6rem; }
.st-key-save_and_open button [aria-hidden=true] { display: none; }
/* A phone's menu opens over them. */
.stSidebar[data-collapsed=false] ~ * .st-key-save_and_open { visibility: hidden; }
[data-testid=stStatusWidget] { margin-right: 7.5rem; }

/* The cohort and model in use stay beside the menu, where there is room. */
@media (min-width: 760px) {
    [data-testid=stLayoutWrapper]:has(> .st-key-in_use) { position: absolute; }
    .st-key-in_use {
        position: fixed; top: 0; left: 30rem; width: calc(100vw - 48rem); height: 3.75rem;
        z-index: 999991; justify-content: center; overflow: hidden; pointer-events: none;
    }
    .st-key-in_use p { line-height: 1.15; text-align: right; }
}
@media (min-width: 760px) and (max-width: 1100px) {
    .st-key-in_use { left: 28.5rem; width: calc(100vw - 39rem); }
    .st-key-in_use p {
        font-size: 0.75rem; overflow: hidden;
        display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 4;
    }
}

.st-key-steps [class*=st-key-step_] button { min-height: 1.6rem; text-align: left; }
.st-key-open_step { padding: 0 0 0.75rem 1.5rem; }

.st-key-welcome, .st-key-onward { border: 0 solid rgba(128, 128, 128, 0.3); }
.st-key-welcome { border-bottom-width: 1px; padding-bottom: 0.6rem; }
.st-key-welcome h1 { padding: 0; }
.st-key-welcome > :has(.stMarkdown) { min-width: 13rem; }
.st-key-onward { border-top-width: 1px; padding-top: 0.6rem; }

/* White on the dark theme's blue, which must be light enough for text, is too faint. */
button[kind^=primary]:enabled, .stMultiSelect :has(> span[title]) { background-color: #0066A1; }
/* The least that a finger can hit. */
button[aria-label^="Clear "] { min-width: 24px; min-height: 24px; }

/* On a phone, a chart with a name on each row keeps its width and scrolls sideways. */
@media (max-width: 640px) {
    .stMainBlockContainer { padding-left: 0.8rem; padding-right: 0.8rem; }
    /* The welcome comes before the controls. */
    .stColumn:has(.st-key-welcome), .stColumn:has(.st-key-welcome) > div { display: contents; }
    [data-testid=stLayoutWrapper]:has(> .st-key-welcome) { order: -1; }
    .st-key-forest { overflow-x: auto; }
    .st-key-forest > div { min-width: 760px; }
}

/* A long column of controls closes up, to stay on one screen. */
.st-key-controls:has(> :nth-child(9)) { gap: 0.5rem; }
.st-key-controls:has(> :nth-child(11)) { gap: 0.2rem; }
.st-key-controls :has(.st-key-by_sensitivity) { gap: inherit; }
.st-key-controls:has(> :nth-child(11)) .stSlider { margin-bottom: -0.55rem; }
.st-key-controls:has(> :nth-child(11)) [data-testid=stSliderTickBar] { display: none; }

/* On a tablet, controls keep their width and charts wrap rather than shrink. */
@media (min-width: 641px) and (max-width: 1200px) {
    .stMainBlockContainer { padding-left: 1rem; padding-right: 1rem; }
    .stColumn:has(.st-key-controls) { flex: 0 0 14.5rem; }
    .stColumn:has(.st-key-controls) + .stColumn { flex: 1 1 0; min-width: 0; }
    .stColumn .stColumn:has(.stPlotlyChart) { min-width: 15rem; }
    .stTabs .stColumn:has(.stPlotlyChart) { min-width: 18rem; }
    .stColumn:has(.st-key-fields) { flex: 0 0 14.5rem; }
    .stTabs .stColumn:has(.st-key-patient_result) { flex: 1 1 0; }
}

/* On an upright tablet, a lesson's words and controls go above its picture. */
@media (min-width: 641px) and (max-width: 1000px) {
    .stColumn:has(.st-key-lesson_side) { min-width: 100%; }
    .st-key-lesson_side { flex-flow: row wrap; align-items: end; gap: 0.5rem 1.5rem; }
    .st-key-lesson_side > :not(.st-key-lesson, :has(> .stMarkdown)) { flex: 1 1 14rem; width: 0; }
}
</style>"""
