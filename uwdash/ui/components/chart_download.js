function render({ data, parentElement }) {
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = () => {
      // Streamlit keeps its Plotly to itself, so the chart's own download button does the work.
      const chart = parentElement.host.closest('[data-testid="stVerticalBlock"]').querySelector(".js-plotly-plot");
      const scale = button.value === "png" ? 3 : 1;
      chart._context.toImageButtonOptions = { format: button.value, filename: data.name, scale };
      chart.querySelector('.modebar-btn[data-title^="Download"]').click();
    };
  }
}
